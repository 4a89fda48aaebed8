// The brightest pixel, the sky and the noise of each tile of a frame, in one pass.
#include "cuda/convolve/peak_tile.hpp"
#include "generators/driver/definition.hpp"

namespace calotype {
namespace convolve {
namespace {

using namespace Halide;

class Peaks : public KernelGenerator<Peaks> {
 public:
  /// (x, y), of at least one tile.
  Input<Buffer<float, 2>> image{"image"};
  /// (word of a PeakTile, tile across, tile down).
  Output<Buffer<std::int32_t, 3>> tiles{"tiles"};

  void generate() {
    constexpr int side = PeakTile::side;
    constexpr int lag = PeakTile::lag;
    const auto first_pixel = [&](const Var& tile, int d) {
      return clamp(tile * side, 0, max(image.dim(d).extent() - side, 0));
    };
    const auto pixel = [&](const Expr& row) { return image(x_, first_pixel(v_, 1) + row); };
    const auto key = [&](const Expr& row) {
      const Expr bits = reinterpret<std::int32_t>(pixel(row));
      const Expr order = select((bits & PeakTile::not_finite) == PeakTile::not_finite,
                                PeakTile::not_finite, in_float_order(bits));
      return (order & -(side * side)) | row * side;
    };
    const Tuple nothing(Int(32).min(), 0.0F, 0.0F);

    pairs_ = RDom(0, lag, 0, side / (2 * lag));
    const Expr upper = pairs_.y * (2 * lag) + pairs_.x;
    const Expr lower = upper + lag;
    columns_(x_, v_) = nothing;
    columns_(x_, v_) = {max(columns_(x_, v_)[0], key(upper), key(lower)),
                        columns_(x_, v_)[1] + (pixel(upper) + pixel(lower)),
                        columns_(x_, v_)[2] + abs(pixel(upper) - pixel(lower))};

    const RDom i(0, side);
    const Tuple column = columns_(first_pixel(u_, 0) + i, v_);
    totals_(u_, v_) = nothing;
    totals_(u_, v_) = {max(totals_(u_, v_)[0], column[0] | i), totals_(u_, v_)[1] + column[1],
                       totals_(u_, v_)[2] + column[2]};
    tiles(word_, u_, v_) = mux(
        word_, {totals_(u_, v_)[0], reinterpret<std::int32_t>(totals_(u_, v_)[1] / (side * side)),
                reinterpret<std::int32_t>(totals_(u_, v_)[2] / (side * side / 2))});

    for (int d = 0; d < 2; ++d) image.dim(d).set_min(0);
    tiles.dim(0).set_bounds(0, PeakTile::words);
    for (int d = 1; d < 3; ++d) tiles.dim(d).set_min(0);
    image.set_estimates({{0, 4096}, {0, 4096}});
    tiles.set_estimates({{0, PeakTile::words}, {0, 4096 / side}, {0, 4096 / side}});
  }

  void schedule_cpu() {
    const int width = natural_vector_size<float>() * knobs["vectors"];
    tiles.unroll(word_).parallel(v_);
    totals_.compute_at(tiles, u_);
    // Along the rows, a few at a time, as the prefetcher likes them.
    columns_.compute_at(tiles, v_).vectorize(x_, width, TailStrategy::GuardWithIf);
    columns_.update()
        .reorder(pairs_.x, x_, pairs_.y)
        .unroll(pairs_.x)
        .vectorize(x_, width, TailStrategy::GuardWithIf);
  }

  void schedule_cuda() {
    const Var tx("tx");
    const int threads = knobs["threads"];
    tiles.split(u_, u_, tx, threads, TailStrategy::GuardWithIf)
        .unroll(word_)
        .gpu_blocks(u_, v_)
        .gpu_threads(tx);
    totals_.compute_at(tiles, tx).store_in(MemoryType::Register);
    Func stored = columns_.in();
    stored.compute_root()
        .split(x_, x_, tx, threads, TailStrategy::GuardWithIf)
        .gpu_blocks(x_, v_)
        .gpu_threads(tx);
    columns_.compute_at(stored, tx).store_in(MemoryType::Register);
    columns_.update().unroll(pairs_.x).unroll(pairs_.y);
  }

 private:
  Var x_{"x"};
  Var u_{"u"};
  Var v_{"v"};
  Var word_{"word"};
  RDom pairs_;
  Func columns_{"columns"};
  Func totals_{"totals"};
};

}  // namespace
}  // namespace convolve

KernelDefinition define_kernel() {
  return {.cpu_knobs = {{"vectors", {1, 2}}},
          .cuda_knobs = {{"threads", {32, 64, 128, 256}}},
          .generator = convolve::Peaks::make,
          .variants = {{"f32", {}}},
          .large_buffers = true};
}

}  // namespace calotype
