// What the search multiplies each point of a scale's lattice by: 0 where no component may lie.
#include "generators/common/dense.hpp"

namespace calotype {
namespace {

using namespace Halide;

class Weights : public KernelGenerator<Weights> {
 public:
  /// These are sampled at the lattice's points, so they have any strides.
  Input<Buffer<float, 2>> dirty{"dirty"};
  Input<Buffer<float, 2>> mask{"mask"};
  Input<Buffer<float, 2>> factor{"factor"};
  /// The mask allows a point where its size is over this.
  Input<float> least{"least"};
  Input<float> bias{"bias"};
  /// The points that are far enough from the edge; both ends count.
  Input<int> left{"left"};
  Input<int> right{"right"};
  Input<int> top{"top"};
  Input<int> bottom{"bottom"};
  Output<Buffer<float, 2>> weights{"weights"};

  void generate() {
    const Expr allowed = x_ >= left && x_ <= right && y_ >= top && y_ <= bottom &&
                         is_number(dirty(x_, y_)) && is_number(mask(x_, y_)) &&
                         abs(mask(x_, y_)) > least;
    weights(x_, y_) = select(allowed, bias * factor(x_, y_), 0.0F);
    declare_planes(dirty, mask, factor, weights);
    for (auto* plane : {&dirty, &mask, &factor}) plane->dim(0).set_stride(Expr());
    for (auto* number : {&least, &bias}) number->set_estimate(1.0F);
    for (auto* edge : {&left, &right, &top, &bottom}) edge->set_estimate(512);
  }

  void schedule_cpu() {
    spread_on_cpu(weights, x_, y_, natural_vector_size<float>(), knobs)
        .never_partition_all()
        .specialize(dirty.dim(0).stride() == 1 && mask.dim(0).stride() == 1 &&
                    factor.dim(0).stride() == 1);
  }
  void schedule_cuda() { spread_on_gpu(weights, x_, y_, knobs); }

 private:
  Var x_{"x"};
  Var y_{"y"};
};

}  // namespace

KernelDefinition define_kernel() { return define_dense(Weights::make); }

}  // namespace calotype
