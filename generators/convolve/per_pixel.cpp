// One kernel per pixel, of any size and support: the taps come as a list, which has no zero.
#include "generators/convolve/pixel_kernels.hpp"

namespace calotype {
namespace {

using namespace Halide;

class PerPixel : public convolve::PixelKernels<PerPixel> {
 public:
  /// (0 for i or 1 for j, entry): first the single taps, then the top taps of columns of "run"
  /// taps, and last the tap that is its own opposite, if a symmetric kernel has one.
  Input<Buffer<std::int32_t, 2>> taps{"taps"};
  Input<int> singles{"singles"};
  Input<int> runs{"runs"};
  Input<int> width{"width"};
  Input<int> height{"height"};

  void configure() { add_result(); }

  void generate() {
    const int run = knobs["run"];
    define_result([&](const Planes& planes) {
      Func sums("sums");
      sums(x_, y_) = Tuple(std::vector<Expr>(planes.size(), 0.0F));
      add_columns(sums, planes, 0, 1, singles, 1, variant().symmetric);
      add_columns(sums, planes, singles, 1 + singles, runs, run, variant().symmetric);
      if (variant().symmetric) {
        add_columns(sums, planes, singles + runs, 1 + singles + runs * run,
                    taps.dim(1).extent() - singles - runs, 1, false);
      }
      return sums;
    });

    const int side = 21;
    declare_planes(side);
    taps.dim(0).set_bounds(0, 2).dim(1).set_min(0).set_stride(2);
    taps.set_estimates({{0, 2}, {0, side * (side / run + side % run)}});
    singles.set_estimate(side * (side % run));
    runs.set_estimate(side * (side / run));
    for (auto* extent : {&width, &height}) extent->set_estimate(side);
  }

  void schedule_cpu() { schedule_rows(); }

  void schedule_cuda() {
    schedule_columns();
    if (!variant().shared) return;
    const Var ty("ty");
    for (Func tile : variant().with_variance ? std::vector{image.in(), variance.in()}
                                             : std::vector{image.in()}) {
      const Var x = tile.args()[0];
      const Var y = tile.args()[1];
      // By columns, so that a run's addresses differ by constants; and an odd number apart, so that
      // a warp meets every bank once.
      tile.compute_at(output(), x_)
          .store_in(MemoryType::GPUShared)
          .reorder_storage(y, x)
          .bound_storage(x, knobs["threads_x"] + width - 1)
          .bound_storage(y, (knobs["threads_y"] * knobs["rows"] + height) / 2 * 2 + 1)
          .tile(x, y, tx_, ty, knobs["threads_x"], knobs["threads_y"], TailStrategy::GuardWithIf)
          .reorder(y, x, tx_, ty)
          .gpu_threads(tx_, ty)
          .never_partition_all();
    }
  }

 private:
  /// Adds `count` entries of `taps` from `entry` on: columns of `length` taps, from `tap` on.
  void add_columns(const Func& sums, const Planes& planes, const Expr& entry, const Expr& tap,
                   const Expr& count, int length, bool paired) {
    const RDom r(0, count);
    const Var e;
    const Expr i = unsafe_promise_clamped(taps(0, entry + e), 0, width - 1);
    const Expr j = unsafe_promise_clamped(taps(1, entry + e), 0, height - length);
    std::map<std::pair<int, bool>, Func> columns;
    for (const int plane : planes) {
      columns[{plane, false}](x_, y_, e) = pixel(plane, x_ + i, y_ + j);
      if (!paired) continue;
      columns[{plane, true}](x_, y_, e) = pixel(plane, x_ + (width - 1 - i), y_ + (height - 1 - j));
    }
    std::vector<Expr> totals = elements(sums);
    for (int n = 0; n < length; ++n) {
      add_tap(totals, planes, tap + r * length + n, paired, [&](int plane, bool opposite) -> Expr {
        return columns[{plane, opposite}](x_, y_ + (opposite ? -n : n), r);
      });
    }
    sums(x_, y_) = Tuple(totals);
    for (const auto& column : columns) share_loads(column.second, {sums, r.x});
  }
};

}  // namespace

KernelDefinition define_kernel() {
  KernelDefinition kernel = PerPixel::define(false);
  const Knob run{"run", {1, 3, 5, 7}};
  kernel.cpu_knobs.insert(kernel.cpu_knobs.end(), {run, {"tall_tile_columns", {256, 512, 1024}}});
  kernel.cuda_knobs.push_back(run);
  return kernel;
}

}  // namespace calotype
