// The next level of a pyramid: half the size, with pixel i centred on pixel 2i.
#include "generators/common/dense.hpp"

namespace calotype {
namespace {

using namespace Halide;

class Reduce : public KernelGenerator<Reduce> {
 public:
  /// With a border of at least 2, at negative coordinates.
  Input<Buffer<float, 2>> fine{"fine"};
  Output<Buffer<float, 2>> coarse{"coarse"};

  void generate() {
    const auto filter = [](const std::function<Expr(int)>& at) {
      return 0.05F * (at(-2) + at(2)) + 0.25F * (at(-1) + at(1)) + 0.4F * at(0);
    };
    down_(x_, y_) = filter([&](int k) -> Expr { return fine(x_, 2 * y_ + k); });
    coarse(x_, y_) = filter([&](int k) -> Expr { return down_(2 * x_ + k, y_); });
    declare_planes(coarse);
    fine.set_estimates({{-2, 2052}, {-2, 2052}});
  }

  void schedule_cpu() {
    const int lanes = natural_vector_size<float>();
    const Var strip("strip");
    coarse.vectorize(x_, lanes * knobs["vectors"], TailStrategy::GuardWithIf)
        .split(y_, strip, y_, knobs["rows"], TailStrategy::GuardWithIf)
        .parallel(strip);
    down_.compute_at(coarse, y_).store_at(coarse, strip);
    down_.vectorize(x_, lanes, TailStrategy::GuardWithIf).fold_storage(y_, 1);
  }

  void schedule_cuda() { spread_on_gpu(coarse, x_, y_, knobs); }

 private:
  Var x_{"x"};
  Var y_{"y"};
  Func down_{"down"};
};

}  // namespace

KernelDefinition define_kernel() { return define_dense(Reduce::make); }

}  // namespace calotype
