// A window on a plane, scaled, with 0 for what lies outside or is not finite.
#include "generators/common/dense.hpp"

namespace calotype {
namespace {

using namespace Halide;

class Pad : public KernelGenerator<Pad> {
 public:
  Input<Buffer<float, 2>> plane{"plane"};
  /// The pixel of the plane at padded(0, 0). It may lie outside.
  Input<int> left{"left"};
  Input<int> top{"top"};
  Input<float> gain{"gain"};
  Output<Buffer<float, 2>> padded{"padded"};

  void generate() {
    const Expr value = BoundaryConditions::constant_exterior(plane, 0.0F)(x_ + left, y_ + top);
    padded(x_, y_) = select(is_number(value), value * gain, 0.0F);
    declare_planes(plane, padded);
    for (auto* offset : {&left, &top}) offset->set_estimate(0);
    gain.set_estimate(1.0F);
  }

  void schedule_cpu() { spread_on_cpu(padded, x_, y_, natural_vector_size<float>(), knobs); }
  void schedule_cuda() { spread_on_gpu(padded, x_, y_, knobs); }

 private:
  Var x_{"x"};
  Var y_{"y"};
};

}  // namespace

KernelDefinition define_kernel() { return define_dense(Pad::make); }

}  // namespace calotype
