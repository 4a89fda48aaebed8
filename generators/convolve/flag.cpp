// A mask with its bits renumbered, and with flags on the pixels outside a range of values.
#include "generators/convolve/pointwise.hpp"

namespace calotype {
namespace convolve {
namespace {

using namespace Halide;

class Flag : public KernelGenerator<Flag> {
 public:
  /// Planes are (x, y), over one window.
  Input<Buffer<float, 2>> image{"image"};
  Input<Buffer<void, 2>> mask{"mask"};
  /// (bit): the word that each bit of the mask becomes.
  Input<Buffer<std::uint32_t, 1>> words{"words"};
  /// Pixels at or beyond these get `low_word` and `high_word`.
  Input<float> low{"low"};
  Input<float> high{"high"};
  Input<std::uint32_t> low_word{"low_word"};
  Input<std::uint32_t> high_word{"high_word"};
  Output<Buffer<void, 2>> flagged{"flagged"};

  void generate() {
    auto& [x, y, values] = stage_;
    const Type type = mask.type();
    const auto word_if = [&](const Expr& holds, const Expr& word) {
      return select(holds, cast(type, word), cast(type, 0));
    };
    Expr word = word_if(strict_float(image(x, y) <= low), low_word) |
                word_if(strict_float(image(x, y) >= high), high_word);
    for (int bit = 0; bit < type.bits(); ++bit) {
      word = word | word_if((mask(x, y) & cast(type, Expr(1U << bit))) != 0, words(bit));
    }
    values(x, y) = word;
    flagged(x, y) = values(x, y);

    declare_same_window(flagged, image, mask);
    words.set_estimates({{0, 32}});
    for (auto* limit : {&low, &high}) limit->set_estimate(0.0F);
    for (auto* flag : {&low_word, &high_word}) flag->set_estimate(1);
  }

  void schedule_cpu() {
    stage_.schedule_cpu({flagged}, natural_vector_size<float>() * knobs["vectors"]);
    Func(flagged).parallel(stage_.y, knobs["rows"], TailStrategy::GuardWithIf);
  }
  void schedule_cuda() { stage_.schedule_cuda({flagged}, knobs); }

 private:
  Pointwise stage_;
};

}  // namespace
}  // namespace convolve

KernelDefinition define_kernel() {
  KernelDefinition kernel = convolve::Pointwise::define(convolve::Flag::make, {"mask", "flagged"});
  kernel.cpu_knobs.push_back({"rows", {8, 32, 128}});
  return kernel;
}

}  // namespace calotype
