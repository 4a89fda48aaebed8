#include <cmath>

#include "host/cli/convolve/convolve.hpp"
#include "host/cli/convolve/workloads.hpp"
#include "host/scenes/star_field.hpp"

namespace calotype::cli {
namespace {

std::vector<Demonstration::Figure> figures(const Context& context) {
  const scenes::StarField field = scenes::star_field();
  const auto subtract = [&](Subtractor& subtractor) {
    return subtractor.run(field.science.view(), field.reference.view());
  };
  Subtractor usual(context);
  const Timing timing =
      time_warm_runs([&](const Progress&) { return outcome_of(subtract(usual)); }, 0.2);

  Subtractor plain(context, {.decorrelate = false});
  const Subtraction result = subtract(plain);
  const scenes::DifferenceScores scores = scenes::score_difference(field, result.difference.image);
  double flux_ratio = 0;
  for (const double tap :
       result.fit.kernel.at(field.settings.width / 2.0, field.settings.height / 2.0)) {
    flux_ratio += tap;
  }
  return {{"milliseconds_2048", 1e3 * timing.median_seconds, "ms",
           "to fit, subtract and decorrelate a 2048 x 2048 pair, memory to memory"},
          {"residual_on_bright_stars", scores.bright, "",
           "mean squared residual over the science frame's variance, on bright stars; the true "
           "kernel gives about 1.015, and plain subtraction 800"},
          {"flux_ratio_error_percent", 100 * std::abs(flux_ratio / field.settings.flux_ratio - 1),
           "%", "error of the fitted flux ratio"}};
}

}  // namespace

Demonstration demonstrate_convolve(const Context& context, const std::filesystem::path& folder) {
  const scenes::StarField field = scenes::star_field(
      {.width = 512,
       .height = 640,
       .pixels_per_star = 900,
       .injected = {{131.3, 170.6, 9000}, {370.5, 301.2, 5000}, {222.8, 505.4, 3000}}});
  const std::string science = "convolve/science.fits";
  const std::string reference = "convolve/template.fits";
  write_frame(folder / science, field.science);
  write_frame(folder / reference, field.reference);

  return {
      .summary =
          "Image subtraction for astronomy: a kernel that varies over the frame makes an old, "
          "sharp "
          "template look like tonight's image, so that only what has changed is left.",
      .figures = figures(context),
      .examples = {
          {"Three new stars among hundreds",
           "The frames differ in seeing, flux and sky. The boxes are the stars that the kernel was "
           "fitted on.",
           {"subtract", science, reference, "-o", "convolve/difference.fits", "--plot"},
           science,
           "convolve/difference.png",
           "convolve/difference.fits"},
          {"A kernel that varies",
           "Two streaks, whose weights change from left to right. Variance and mask are convolved "
           "too.",
           {"convolve", reference, "--gaussians", "5:0.6:45,5:0.6:-45", "--coefficients",
            "511,-1,0,0,1,0", "-o", "convolve/streaked.fits", "--plot"},
           reference,
           "convolve/streaked.png",
           "convolve/streaked.fits"}}};
}

}  // namespace calotype::cli
