// The difference of a frame and the one matched to it, with its variance and mask.
#include "cuda/convolve/surface_layout.hpp"
#include "generators/convolve/pointwise.hpp"
#include "generators/convolve/polynomials.hpp"

namespace calotype {
namespace convolve {
namespace {

using namespace Halide;

class Difference : public KernelGenerator<Difference> {
 public:
  /// Planes are (x, y), over one window. Each output may be the matched plane of its kind.
  Input<Buffer<float, 2>> target_image{"target_image"};
  Input<Buffer<float, 2>> target_variance{"target_variance"};
  Input<Buffer<void, 2>> target_mask{"target_mask"};
  /// The convolved frame, without the background.
  Input<Buffer<float, 2>> matched_image{"matched_image"};
  Input<Buffer<float, 2>> matched_variance{"matched_variance"};
  Input<Buffer<void, 2>> matched_mask{"matched_mask"};
  /// The share of the kernel's weight that lay on bad pixels. Below `leak_limit`, the matched
  /// mask's bad bits give way to `touched`.
  Input<Buffer<float, 2>> leak{"leak"};
  Input<float> leak_limit{"leak_limit"};
  /// (power of u, power of v, surfaces::Index), with u = x * x_scale - 1 and v likewise.
  Input<Buffer<float, 3>> polynomials{"polynomials"};
  Input<float> x_scale{"x_scale"};
  Input<float> y_scale{"y_scale"};
  /// What a filter to come does to the target's variance, as the surface matched_gain says for the
  /// other's. It will leave bad pixels alone.
  Input<float> target_gain{"target_gain"};
  /// A result of this size or more comes from a blank.
  Input<float> blank_size{"blank_size"};
  Input<std::uint32_t> bad{"bad"};
  Input<std::uint32_t> touched{"touched"};
  Input<std::uint32_t> no_data{"no_data"};
  /// (target - matched - background) / divisor. A pixel that is not finite in either plane is lost:
  /// NaN, of infinite variance, and flagged `no_data`.
  Output<Buffer<float, 2>> image{"image"};
  Output<Buffer<float, 2>> variance{"variance"};
  Output<Buffer<void, 2>> mask{"mask"};

  void generate() {
    auto& [x, y, values] = stage_;
    along_row_(power_, surface_, y) = horner(surfaces::max_degree, y * y_scale - 1, [&](int q) {
      return polynomials(power_, q, surface_);
    });
    Func surface("surface");
    surface(x, y, surface_) = horner(surfaces::max_degree, x * x_scale - 1,
                                     [&](int p) { return along_row_(p, surface_, stage_.y); });

    const Expr spread = cast<std::uint32_t>(matched_mask(x, y));
    const Expr slight = leak(x, y) < leak_limit && (spread & bad) != 0;
    const Expr bits = target_mask(x, y) | select(slight, (spread & ~bad) | touched, spread);

    const Expr scale = reciprocal(surface(x, y, surfaces::divisor), get_target());
    const Expr change = strict_float(
        (target_image(x, y) - matched_image(x, y) - surface(x, y, surfaces::background)) * scale);
    const Expr plain = (bits & bad) != 0;
    const Expr noise = strict_float(
        (target_variance(x, y) * select(plain, 1.0F, target_gain) +
         matched_variance(x, y) * select(plain, 1.0F, surface(x, y, surfaces::matched_gain))) *
        (scale * scale));

    // As bits: fast arithmetic takes a NaN for a value that it may replace.
    const Expr infinity = Expr(0x7F800000U);
    const Expr change_bits = reinterpret<std::uint32_t>(change);
    const Expr noise_bits = reinterpret<std::uint32_t>(noise);
    const Expr lost = (change_bits & Expr(0x7FFFFFFFU)) >= reinterpret<std::uint32_t>(blank_size) ||
                      (noise_bits & infinity) == infinity;
    values(x, y) = {select(lost, Expr(0x7FC00000U), change_bits),
                    select(lost, infinity, noise_bits), select(lost, bits | no_data, bits)};
    image(x, y) = reinterpret<float>(values(x, y)[0]);
    variance(x, y) = reinterpret<float>(values(x, y)[1]);
    mask(x, y) = cast(mask.type(), values(x, y)[2]);
    declare_arguments();
  }

  void schedule_cpu() {
    stage_.schedule_cpu({image, variance, mask}, natural_vector_size<float>() * knobs["vectors"]);
    along_row_.compute_at(image, stage_.y).unroll(power_).unroll(surface_);
    // A tile's rows are too short for the processor to see the next ones coming.
    for (const ImageParam& plane :
         {ImageParam(target_image), ImageParam(target_variance), ImageParam(target_mask)}) {
      stage_.values.prefetch(plane, stage_.x, stage_.y, knobs["rows_ahead"],
                             PrefetchBoundStrategy::NonFaulting);
    }
  }

  void schedule_cuda() {
    stage_.schedule_cuda({image, variance, mask}, knobs);
    along_row_.compute_root().unroll(power_).unroll(surface_).reorder(power_, surface_, stage_.y);
    along_row_.gpu_tile(stage_.y, Var("ty"), knobs["threads"], TailStrategy::GuardWithIf);
  }

 private:
  void declare_arguments() {
    declare_same_window(image, variance, mask, target_image, target_variance, target_mask,
                        matched_image, matched_variance, matched_mask, leak);
    constexpr int powers = surfaces::max_degree + 1;
    polynomials.dim(0).set_bounds(0, powers);
    polynomials.dim(1).set_bounds(0, powers).set_stride(powers);
    polynomials.dim(2).set_bounds(0, surfaces::count).set_stride(powers * powers);
    polynomials.set_estimates({{0, powers}, {0, powers}, {0, surfaces::count}});

    for (auto* number : {&leak_limit, &x_scale, &y_scale, &target_gain, &blank_size})
      number->set_estimate(1.0F);
    for (auto* word : {&bad, &touched, &no_data}) word->set_estimate(1);
  }

  Pointwise stage_;
  Var power_{"power"};
  Var surface_{"surface_index"};
  Func along_row_{"along_row"};
};

}  // namespace
}  // namespace convolve

KernelDefinition define_kernel() {
  KernelDefinition kernel = convolve::Pointwise::define(convolve::Difference::make,
                                                        {"target_mask", "matched_mask", "mask"});
  kernel.cpu_knobs.push_back({"rows_ahead", {1, 2, 4, 8}});
  return kernel;
}

}  // namespace calotype
