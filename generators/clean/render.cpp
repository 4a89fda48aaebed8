// Adds components to a model. Each tile takes its own list in order, so no two additions race.
#include "generators/clean/tiles.hpp"
#include "generators/driver/definition.hpp"

namespace calotype {
namespace {

using namespace Halide;
using clean::model_tile;

class Render : public KernelGenerator<Render> {
 public:
  /// (x within the tile, tile across, y within the tile, tile down).
  Input<Buffer<float, 4>> before{"before"};
  /// (x, y): every scale's kernel, each with a tile's width of zeros round it.
  Input<Buffer<float, 2>> atlas{"atlas"};
  /// Tile n, in raster order, has the entries from starts(n) up to starts(n + 1).
  Input<Buffer<std::int32_t, 1>> starts{"starts"};
  /// (0 for x or 1 for y, entry): the atlas's pixel under the tile's first.
  Input<Buffer<std::int32_t, 2>> corners{"corners"};
  Input<Buffer<float, 1>> fluxes{"fluxes"};
  /// It may be `before` itself.
  Output<Buffer<float, 4>> model{"model"};

  void generate() {
    const Expr tile = down_ * model.dim(1).extent() + across_;
    entry_ = RDom(0, fluxes.dim(0).extent());
    entry_.where(entry_ >= starts(tile) && entry_ < starts(tile + 1));
    const auto corner = [&](int axis) {
      return unsafe_promise_clamped(corners(axis, entry_), 0,
                                    atlas.dim(axis).extent() - model_tile);
    };
    sum_(x_, across_, y_, down_) += fluxes(entry_) * atlas(corner(0) + x_, corner(1) + y_);
    model(x_, across_, y_, down_) = before(x_, across_, y_, down_) + sum_(x_, across_, y_, down_);

    model.dim(0).set_bounds(0, model_tile).dim(1).set_min(0);
    model.dim(2).set_bounds(0, model_tile).dim(3).set_min(0);
    for (int d = 0; d < 2; ++d) atlas.dim(d).set_min(0);
    fluxes.dim(0).set_min(0);
    const Region tiles{{0, model_tile}, {0, 32}, {0, model_tile}, {0, 32}};
    before.set_estimates(tiles);
    model.set_estimates(tiles);
    atlas.set_estimates({{0, 400}, {0, 1000}});
    starts.set_estimates({{0, 1025}});
    corners.set_estimates({{0, 2}, {0, 4000}});
    fluxes.set_estimates({{0, 4000}});
  }

  void schedule_cpu() {
    const Var yi("yi");
    model.split(y_, y_, yi, knobs["rows"]).reorder(x_, yi, across_, y_, down_);
    model.vectorize(x_).unroll(yi).parallel(down_);
    sum_.compute_at(model, across_).store_in(MemoryType::Register).vectorize(x_).unroll(y_);
    sum_.update().reorder(x_, y_, entry_).vectorize(x_).unroll(y_);
  }

  void schedule_cuda() {
    Schedule::require(model_tile * model_tile / knobs["rows"] * knobs["max_registers"] <= 65536,
                      "1024 / rows * max_registers must be at most 65536");
    const Var yi("yi");
    model.split(y_, y_, yi, knobs["rows"]).reorder(yi, x_, y_, across_, down_);
    model.unroll(yi).gpu_threads(x_, y_).gpu_blocks(across_, down_);
    sum_.compute_at(model, x_).store_in(MemoryType::Register).unroll(y_);
    sum_.update().reorder(y_, entry_).unroll(y_);
  }

 private:
  Var x_{"x"};
  Var y_{"y"};
  Var across_{"across"};
  Var down_{"down"};
  RDom entry_;
  Func sum_{"sum"};
};

}  // namespace

KernelDefinition define_kernel() {
  return {.cpu_knobs = {{"rows", {1, 2, 4}}},
          .cuda_knobs = {{"rows", {1, 2, 4, 8}}},
          .generator = Render::make,
          .variants = {{"f32", {}}}};
}

}  // namespace calotype
