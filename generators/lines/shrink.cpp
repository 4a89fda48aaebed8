// An image made smaller by any factor: each pixel is the mean of the area that it covers.
#include "generators/common/dense.hpp"

namespace calotype {
namespace {

using namespace Halide;

class Shrink : public KernelGenerator<Shrink> {
 public:
  Input<Buffer<float, 2>> image{"image"};
  Output<Buffer<float, 2>> small{"small"};

  void generate() {
    const auto mean = [&](int axis, const Expr& index, const std::function<Expr(Expr)>& at) {
      const Expr pixels = image.dim(axis).extent();
      const Expr factor = cast<float>(pixels) / small.dim(axis).extent();
      const RDom tap(0, cast<int>(ceil(factor)) + 1);
      const Expr pixel = cast<int>(index * factor) + tap;
      const Expr share = min(pixel + 1.0F, (index + 1) * factor) - max(pixel, index * factor);
      return sum(max(share, 0) * at(clamp(pixel, 0, pixels - 1))) / factor;
    };
    down_(x_, y_) = mean(1, y_, [&](const Expr& y) -> Expr { return image(x_, y); });
    small(x_, y_) = mean(0, x_, [&](const Expr& x) -> Expr { return down_(x, y_); });
    declare_planes(image, small);
    image.set_estimates({{0, 3072}, {0, 3072}});
  }

  void schedule_cpu() {
    const int lanes = natural_vector_size<float>();
    const Var strip("strip");
    small.vectorize(x_, lanes * knobs["vectors"], TailStrategy::GuardWithIf)
        .split(y_, strip, y_, knobs["rows"], TailStrategy::GuardWithIf)
        .parallel(strip);
    down_.compute_at(small, y_)
        .hoist_storage(small, strip)
        .vectorize(x_, 4 * lanes, TailStrategy::GuardWithIf);
  }

  void schedule_cuda() { spread_on_gpu(small, x_, y_, knobs); }

 private:
  Var x_{"x"};
  Var y_{"y"};
  Func down_{"down"};
};

}  // namespace

KernelDefinition define_kernel() { return define_dense(Shrink::make); }

}  // namespace calotype
