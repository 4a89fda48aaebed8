// What the solvers read of a reference: its mask, its grey levels and its gradient.
#include "cuda/dic/interpolants.hpp"
#include "generators/dic/grey_level.hpp"

namespace calotype {
namespace {

using namespace Halide;
using namespace dic;

class Gradients : public KernelGenerator<Gradients> {
 public:
  /// Both with a border of dic::margin, at negative coordinates.
  Input<Buffer<float, 2>> image{"image"};
  Input<Buffer<float, 2>> mask{"mask"};
  /// A pixel counts if the mask's size exceeds `least` there, and 1 and 2 times `reach` away.
  Input<float> least{"least"};
  Input<int> reach{"reach"};
  /// (x, y, ReferencePlane).
  Output<Buffer<float, 3>> planes{"planes"};

  void generate() {
    const Expr step = clamp(reach, 0, 1);
    Expr weakest = abs(mask(x_, y_));
    for (const int k : {-2, -1, 1, 2}) {
      weakest = min(weakest, abs(mask(x_ + k * step, y_)), abs(mask(x_, y_ + k * step)));
    }
    const Expr values = mux(c_, {1.0F, image(x_, y_) - grey_.of(image),
                                 central_slope([&](int k) -> Expr { return image(x_ + k, y_); }),
                                 central_slope([&](int k) -> Expr { return image(x_, y_ + k); })});
    planes(x_, y_, c_) = select(weakest > least, values, 0.0F);

    for (auto* plane : {&image, &mask}) {
      plane->dim(0).set_min(-margin).dim(1).set_min(-margin);
      plane->set_estimates({{-margin, 2048 + 2 * margin}, {-margin, 589 + 2 * margin}});
    }
    planes.dim(0).set_min(0).dim(1).set_min(0).dim(2).set_bounds(0, reference_planes);
    planes.set_estimates({{0, 2064}, {0, 589}, {0, reference_planes}});
    least.set_estimate(0.0F);
    reach.set_estimate(1);
  }

  void schedule_cpu() { spread_on_cpu(together(), x_, y_, natural_vector_size<float>(), knobs); }
  void schedule_cuda() { spread_on_gpu(together(), x_, y_, knobs); }

 private:
  Func together() {
    grey_.schedule(get_target());
    return planes.bound(c_, 0, reference_planes).reorder(c_, x_, y_).unroll(c_);
  }

  Var x_{"x"};
  Var y_{"y"};
  Var c_{"c"};
  GreyLevel grey_;
};

}  // namespace

KernelDefinition define_kernel() { return define_dense(Gradients::make); }

}  // namespace calotype
