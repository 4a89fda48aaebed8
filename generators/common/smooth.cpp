// A separable filter of any length, the same along both axes.
#include "generators/common/correlation.hpp"
#include "generators/common/planes.hpp"
#include "generators/driver/definition.hpp"

namespace calotype {
namespace {

using namespace Halide;

class Smooth : public KernelGenerator<Smooth> {
 public:
  /// (x, y, plane), larger than the result by the filter's length along x and y.
  Input<Buffer<void, 3>> planes{"planes"};
  /// Padded with zeros to a multiple of layout::step.
  Input<Buffer<void, 1>> taps{"taps"};
  /// smooth(x, y, plane) = sum of taps(i) taps(j) planes(x + i, y + j, plane).
  Output<Buffer<void, 3>> smooth{"smooth"};

  void generate() {
    const Expr length = taps.dim(0).extent();
    down_sums_ = Correlation("down_sums", {x_, y_, c_}, length, layout::step, [&](const Expr& k) {
      return std::vector<Expr>{taps(k) * planes(x_, y_ + k, c_)};
    });
    down_(x_, y_, c_) = down_sums_.sums(x_, y_, c_);
    across_sums_ = Correlation(
        "across_sums", {x_, y_, c_}, length, layout::step,
        [&](const Expr& k) { return std::vector<Expr>{taps(k) * down_(x_ + k, y_, c_)}; });
    smooth(x_, y_, c_) = across_sums_.sums(x_, y_, c_);

    declare_aligned_rows(planes);
    declare_aligned_rows(taps, layout::step);
    declare_extent_multiple(taps, 0, layout::step);
    declare_output_planes(smooth);
    const int rows = get_target().has_gpu_feature() ? 1096 : 48;
    planes.set_estimates({{0, 1968}, {0, rows + 16}, {0, 1}});
    taps.set_estimates({{0, 16}});
    smooth.set_estimates({{0, 1952}, {0, rows}, {0, 1}});
  }

  void schedule_cpu() {
    const int lanes = natural_vector_size(smooth.type());
    const int rows = knobs["rows"];
    const int across_width = std::min(lanes * knobs["across_vectors"], layout::least_width(false));
    const Var xi("xi");
    const Var yi("yi");
    smooth.split(y_, y_, yi, rows, TailStrategy::RoundUp)
        .split(x_, x_, xi, across_width, TailStrategy::ShiftInwards)
        .vectorize(xi, lanes)
        .unroll(xi);
    across_sums_.accumulate_at({smooth, x_}, x_, lanes);
    down_.compute_at(smooth, y_)
        .store_at(smooth, c_)
        .fold_storage(y_, rows)
        .align_storage(x_, lanes)
        .split(x_, x_, xi, lanes * knobs["down_vectors"], TailStrategy::ShiftInwards)
        .reorder(xi, y_, x_)
        .vectorize(xi, lanes)
        .unroll(xi)
        .unroll(y_);
    down_sums_.accumulate_at({down_, x_}, x_, lanes);
  }

  void schedule_cuda() {
    const int threads_x = knobs["threads_x"];
    const int threads_y = knobs["threads_y"];
    const int rows = knobs["rows"];
    // Or the longest filters would outgrow shared memory.
    Schedule::require(threads_y * rows <= 16, "threads_y * rows must be at most 16");
    const auto [tx, ty] = tile_for_gpu(smooth, knobs);
    const Var xi("xi");
    const Var yi("yi");
    const Var round("round");
    across_sums_.accumulate_at({smooth, tx}, x_, 1);
    stage_in_registers(down_.in(across_sums_.sums), across_sums_.each_step());
    // The rows are longer than the block by the filter, so its threads go round them in turn.
    down_.compute_at(smooth, x_)
        .store_in(MemoryType::GPUShared)
        .align_storage(x_, layout::step)
        .tile(x_, y_, xi, yi, layout::step, rows, TailStrategy::RoundUp)
        .fuse(x_, y_, tx)
        .split(tx, round, tx, threads_x * threads_y, TailStrategy::GuardWithIf)
        .split(tx, ty, tx, threads_x)
        .reorder(xi, yi, round, c_, tx, ty)
        .vectorize(xi)
        .unroll(yi)
        .gpu_threads(tx, ty);
    down_sums_.accumulate_at({down_, round}, x_, layout::step);
    for (const Correlation* pass : {&down_sums_, &across_sums_}) {
      stage_in_registers(taps.in(pass->sums), pass->each_step());
    }
  }

 private:
  Var x_{"x"};
  Var y_{"y"};
  Var c_{"c"};
  Correlation down_sums_;
  Func down_{"down"};
  Correlation across_sums_;
};

KernelDefinition::Variant variant(const std::string& bits) {
  const std::string type = "float" + bits;
  return {"f" + bits, {{"planes.type", type}, {"taps.type", type}, {"smooth.type", type}}};
}

}  // namespace

KernelDefinition define_kernel() {
  return {.cpu_knobs = {{"rows", {1, 2, 4}},
                        {"down_vectors", {1, 2, 3, 4}},
                        {"across_vectors", {1, 2, 4, 8}}},
          .cuda_knobs = gpu_tile_knobs(),
          .generator = Smooth::make,
          .variants = {variant("32"), variant("64")}};
}

}  // namespace calotype
