// One kernel per pixel, for a small square with no zero tap: unrolled, and with the mask in the
// same pass, since memory bounds it. The taps are listed in raster order.
#include "generators/convolve/pixel_kernels.hpp"

namespace calotype {
namespace {

using namespace Halide;

class Square : public convolve::PixelKernels<Square> {
 public:
  /// The bits of the mask that spread. The others are copied.
  Input<std::uint32_t> spread{"spread"};

  void configure() {
    const Type word = UInt(variant().mask_bits);
    mask_ = add_input<Buffer<>>("mask", word, 2);
    add_result({word});
  }

  void generate() {
    define_result([&](const Planes& planes) { return sum_over_taps(planes); }, {spread_mask()});
    declare_planes(variant().side, *mask_);
    spread.set_estimate(~0U);
  }

  void schedule_cpu() {
    PixelKernels::schedule_cpu();
    lines_.compute_at(output(), y_)
        .store_in(MemoryType::Stack)
        .vectorize(x_, natural_vector_size(mask_->type()), TailStrategy::ShiftInwards);
  }

  void schedule_cuda() {
    share_loads(lines_, {output(), tx_});
    PixelKernels::schedule_cuda();
  }

 private:
  Func sum_over_taps(const Planes& planes) {
    const int side = variant().side;
    const int centre = side * side / 2;
    Func sums("sums");
    std::map<int, Func> windows;
    for (const int plane : planes) {
      windows[plane](x_, y_) = pixel(plane, x_, y_);
      share_loads(windows[plane], {sums, Var::outermost()});
    }
    std::vector<Expr> totals(planes.size());
    for (int tap = 0; tap <= (variant().symmetric ? centre : 2 * centre); ++tap) {
      add_tap(totals, planes, 1 + tap, variant().symmetric && tap != centre,
              [&](int plane, bool opposite) -> Expr {
                const int place = opposite ? 2 * centre - tap : tap;
                return windows[plane](x_ + place % side, y_ + place / side);
              });
    }
    sums(x_, y_) = Tuple(totals);
    return sums;
  }

  /// A separable OR, first across the axis that a thread's pixels lie along.
  Expr spread_mask() {
    const int side = variant().side;
    const int dx = on_gpu() ? 1 : 0;
    const int dy = 1 - dx;
    Expr line = (*mask_)(x_, y_);
    for (int n = 1; n < side; ++n) line = line | (*mask_)(x_ + n * dx, y_ + n * dy);
    lines_(x_, y_) = line & cast(mask_->type(), spread);
    Expr bits = (*mask_)(x_ + side / 2, y_ + side / 2);
    for (int n = 0; n < side; ++n) bits = bits | lines_(x_ + n * dy, y_ + n * dx);
    return bits;
  }

  Input<Buffer<>>* mask_ = nullptr;
  Func lines_{"lines"};
};

}  // namespace

KernelDefinition define_kernel() { return Square::define(true); }

}  // namespace calotype
