#include "host/convolve/subtraction/design.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace calotype::convolve {
namespace {

using Gaussians = std::vector<KernelModel::ModulatedGaussian>;

/// Up to this ratio of widths a kernel can sharpen without harm, and so the template is convolved:
/// it is usually the deeper frame, and the science frame's noise then stays as it was.
constexpr double harmless_sharpening = 1.05;
/// The narrowest Gaussian that can be modulated, and one that is a single pixel.
constexpr double least_sigma = 0.7;
constexpr double delta_sigma = 0.1;
/// The middle width of the basis that lsst/ip_diffim and hotpants use when they know no better.
constexpr double usual_sigma = 1.5;
constexpr int usual_stamp_radius = 15;
constexpr int max_radius = 75;

bool convolves_science(SubtractOptions::Direction direction, const Seeing& seeing, Report& report) {
  using enum SubtractOptions::Direction;
  if (!seeing.sigmas) {
    report.warnings.emplace_back(
        "No source gave a PSF width, so the direction and the basis are not fitted to the frames.");
    return direction == convolve_science;
  }
  const double ratio = seeing.sigmas->reference / seeing.sigmas->science;
  if (direction == automatic) return ratio > harmless_sharpening;
  const bool science = direction == convolve_science;
  if ((science ? 1 / ratio : ratio) > harmless_sharpening) {
    report.warnings.push_back(fmt::format(
        "The {} is convolved although it is the blurrier frame, so the kernel must sharpen: expect "
        "rings round stars, and more noise.",
        science ? "science frame" : "template"));
  }
  return science;
}

/// The sigma of the Gaussian that makes up the difference of the PSFs.
double kernel_sigma(const Seeing& seeing) {
  if (!seeing.sigmas) return usual_sigma;
  const auto [science, reference] = *seeing.sigmas;
  return std::sqrt(std::abs(science * science - reference * reference));
}

/// As lsst/ip_diffim's. Rounded, so that the report's text gives the same basis again.
Gaussians gaussians_round(double sigma, bool rich) {
  const double first = std::round(100 * std::max(least_sigma, sigma / 2)) / 100;
  Gaussians gaussians{{first, rich ? 6 : 4}, {2 * first, rich ? 6 : 2}, {4 * first, 2}};
  // Those cannot quite leave a frame as it is, which is what equal PSFs need.
  if (sigma < least_sigma) gaussians.push_back({delta_sigma, 0});
  return gaussians;
}

int kernel_radius(const Gaussians& gaussians, double sigma) {
  const double widest = std::ranges::max(gaussians, {}, &Gaussians::value_type::sigma).sigma;
  // lsst/ip_diffim's 21 to 35 pixels, unless they would cut off the kernel itself.
  const int usual = std::clamp(static_cast<int>(std::min<double>(3 * widest, max_radius)), 10, 17);
  return std::clamp(static_cast<int>(std::ceil(4 * sigma)), usual, max_radius);
}

int stamp_radius(const Seeing& seeing, int kernel_radius) {
  const double psf = seeing.sigmas ? std::max(seeing.sigmas->science, seeing.sigmas->reference) : 0;
  return std::max({usual_stamp_radius, kernel_radius, static_cast<int>(std::ceil(4 * psf))});
}

}  // namespace

Design choose_design(const SubtractOptions& options, const Seeing& seeing, bool rich,
                     Report& report) {
  Design design{};
  design.convolve_science = convolves_science(options.direction, seeing, report);
  const double sigma = kernel_sigma(seeing);
  design.gaussians = parse_modulated_gaussians(options.basis);
  if (design.gaussians.empty()) design.gaussians = gaussians_round(sigma, rich);
  design.kernel_radius =
      options.kernel_size ? *options.kernel_size / 2 : kernel_radius(design.gaussians, sigma);
  design.stamp_radius =
      options.stamp_size ? *options.stamp_size / 2 : stamp_radius(seeing, design.kernel_radius);

  std::string basis;
  for (const auto& gaussian : design.gaussians) {
    basis += fmt::format("{}{}:{}", basis.empty() ? "" : ",", gaussian.sigma, gaussian.degree);
  }
  report.words.push_back({"convolved", design.convolve_science ? "science" : "template"});
  report.words.push_back({"basis", basis});
  report.figures.push_back({"kernel_size", 2.0 * design.kernel_radius + 1});
  report.figures.push_back({"stamp_size", 2.0 * design.stamp_radius + 1});
  if (seeing.sigmas) {
    report.figures.push_back({"science_fwhm", fwhm_per_sigma * seeing.sigmas->science});
    report.figures.push_back({"template_fwhm", fwhm_per_sigma * seeing.sigmas->reference});
  }
  return design;
}

}  // namespace calotype::convolve
