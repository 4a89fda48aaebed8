// A plane plus a multiple of another. The first one's blanks stay blank.
#include "generators/common/dense.hpp"

namespace calotype {
namespace {

using namespace Halide;

class Add : public KernelGenerator<Add> {
 public:
  Input<Buffer<float, 2>> plane{"plane"};
  Input<Buffer<float, 2>> other{"other"};
  Input<float> gain{"gain"};
  Input<bool> zero_is_blank{"zero_is_blank"};
  Output<Buffer<float, 2>> sum{"sum"};

  void generate() {
    // In integers, since the optimiser takes it that no float is NaN.
    const Expr bits = reinterpret<std::int32_t>(plane(x_, y_) + gain * other(x_, y_));
    const Expr blank = !is_number(plane(x_, y_)) || (zero_is_blank && plane(x_, y_) == 0);
    sum(x_, y_) = reinterpret<float>(bits | select(blank, 0x7FC00000, 0));
    declare_planes(plane, other, sum);
    gain.set_estimate(1.0F);
    zero_is_blank.set_estimate(false);
  }

  void schedule_cpu() { spread_on_cpu(sum, x_, y_, natural_vector_size<float>(), knobs); }
  void schedule_cuda() { spread_on_gpu(sum, x_, y_, knobs); }

 private:
  Var x_{"x"};
  Var y_{"y"};
};

}  // namespace

KernelDefinition define_kernel() { return define_dense(Add::make); }

}  // namespace calotype
