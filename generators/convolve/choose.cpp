// Each pixel from one of two planes, by its mask bits.
#include "generators/convolve/pointwise.hpp"

namespace calotype {
namespace convolve {
namespace {

using namespace Halide;

class Choose : public KernelGenerator<Choose> {
 public:
  /// Planes are (x, y), over one window. The output may be either input.
  Input<Buffer<void, 2>> mask{"mask"};
  Input<std::uint32_t> bits{"bits"};
  Input<Buffer<float, 2>> where_set{"where_set"};
  Input<Buffer<float, 2>> elsewhere{"elsewhere"};
  Output<Buffer<float, 2>> chosen{"chosen"};

  void generate() {
    auto& [x, y, values] = stage_;
    // As bits: fast arithmetic takes a NaN for a value that it may replace.
    values(x, y) = select((mask(x, y) & bits) != 0, reinterpret<std::uint32_t>(where_set(x, y)),
                          reinterpret<std::uint32_t>(elsewhere(x, y)));
    chosen(x, y) = reinterpret<float>(values(x, y));

    declare_same_window(chosen, mask, where_set, elsewhere);
    bits.set_estimate(1);
  }

  void schedule_cpu() {
    stage_.schedule_cpu({chosen}, natural_vector_size<float>() * knobs["vectors"]);
  }
  void schedule_cuda() { stage_.schedule_cuda({chosen}, knobs); }

 private:
  Pointwise stage_;
};

}  // namespace
}  // namespace convolve

KernelDefinition define_kernel() {
  return convolve::Pointwise::define(convolve::Choose::make, {"mask"});
}

}  // namespace calotype
