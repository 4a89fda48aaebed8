// The product of two spectra of one frame, each of which holds only a band of low frequencies.
#include "generators/common/dense.hpp"

namespace calotype {
namespace {

using namespace Halide;

class Product : public KernelGenerator<Product> {
 public:
  /// (0 for the real part or 1 for the imaginary, u, v), with negative v in the upper half.
  Input<Buffer<float, 3>> a{"a"};
  Input<Buffer<float, 3>> b{"b"};
  Input<float> gain{"gain"};
  /// Zero outside either's band.
  Output<Buffer<float, 3>> product{"product"};

  void generate() {
    const Expr rows = product.dim(2).extent();
    const Expr v = select(2 * y_ < rows, y_, y_ - rows);
    const auto at = [&](const Input<Buffer<float, 3>>& spectrum, int part) {
      const Expr width = spectrum.dim(1).extent();
      const Expr height = spectrum.dim(2).extent();
      const Expr row = clamp(select(v < 0, v + height, v), 0, height - 1);
      return select(likely(x_ < width) && 2 * v < height && 2 * v >= -height,
                    spectrum(part, min(likely(x_), width - 1), row), 0.0F);
    };
    product(part_, x_, y_) = gain * mux(part_, {at(a, 0) * at(b, 0) - at(a, 1) * at(b, 1),
                                                at(a, 0) * at(b, 1) + at(a, 1) * at(b, 0)});
    const auto declare = [](auto& spectrum) {
      spectrum.dim(0).set_bounds(0, 2).dim(1).set_min(0).set_stride(2).dim(2).set_min(0);
      spectrum.set_estimates({{0, 2}, {0, 769}, {0, 1536}});
    };
    declare(a);
    declare(b);
    declare(product);
    gain.set_estimate(1.0F);
  }

  void schedule_cpu() {
    spread_on_cpu(Func(product).unroll(part_), x_, y_, natural_vector_size<float>(), knobs);
  }
  void schedule_cuda() { spread_on_gpu(Func(product).unroll(part_), x_, y_, knobs); }

 private:
  Var x_{"x"};
  Var y_{"y"};
  Var part_{"part"};
};

}  // namespace

KernelDefinition define_kernel() { return define_dense(Product::make); }

}  // namespace calotype
