#include "host/convolve/subtraction/options.hpp"

#include <limits>

#include "cuda/convolve/surface_layout.hpp"
#include "runtime/checked_options.hpp"
#include "runtime/fail.hpp"

namespace calotype {

std::vector<Option> describe(SubtractOptions& options) {
  constexpr double unbounded = std::numeric_limits<double>::infinity();
  constexpr Option::Range degrees{0, convolve::surfaces::max_degree};
  constexpr Option::Range widths{0.5, 60};
  constexpr std::string_view names = "names of mask planes, with commas between";
  return {
      {"direction",
       options.direction,
       {"auto", "template", "science"},
       "the frame to convolve; auto takes the sharper"},
      {"decorrelate", options.decorrelate, "make the noise of the difference white again"},
      {"basis", options.basis, "sigma:degree pairs, such as 0.7:4,1.5:2,3:2",
       "Gaussians of the kernel's basis (default: from the PSF widths)"},
      {"kernel_size",
       options.kernel_size,
       {3, 151},
       "odd side of the kernel (default: from the basis)"},
      {"kernel_degree", options.kernel_degree, degrees,
       "degree of the kernel's variation over the frame (default 2)"},
      {"background_degree", options.background_degree, degrees,
       "degree of the difference in sky (default 1)"},
      {"varying_flux", options.varying_flux, "let the flux ratio vary over the frame too"},
      {"science_fwhm", options.science_fwhm, widths, "PSF width in pixels (default: measured)"},
      {"template_fwhm", options.template_fwhm, widths, "PSF width in pixels (default: measured)"},
      {"stamp_size",
       options.stamp_size,
       {7, 255},
       "odd side of a stamp (default: 31, or more for wide PSFs)"},
      {"cell_size",
       options.cell_size,
       {32, max_image_side},
       "side of the cells that give one stamp each (default: for about 400 cells)"},
      {"candidates", options.candidates, {1, 100}, "most sources that a cell tries in turn"},
      {"peak_threshold", options.peak_threshold, {0, 1e6}, "least peak of a stamp, in sky sigmas"},
      {"rejection_sigma",
       options.rejection_sigma,
       {1, 100},
       "how far a stamp may lie from the rest"},
      {"rejection_rounds", options.rejection_rounds, {0, 100}, "most rounds of swapping stamps"},
      {"min_value",
       options.min_value,
       {-unbounded, unbounded},
       "flag pixels at or below this as BAD"},
      {"max_value",
       options.max_value,
       {-unbounded, unbounded},
       "flag pixels at or above this as SAT"},
      {"blank_padding", options.blank_padding,
       "take runs of 0 or of a negative mark as missing data, if any reaches the border"},
      {"bad_planes", options.bad_planes, names, "planes that keep a pixel out of the fit"},
      {"copied_planes", options.copied_planes, names, "planes that the kernel does not spread"},
      {"mask_mode",
       options.mask_mode,
       {"spread", "weighted"},
       "weighted spreads a bad pixel only as far as it matters"},
      {"good_fraction",
       options.good_fraction,
       {0.5, 1},
       "for that: the share of the kernel that must lie on good pixels"},
  };
}

SubtractOptions convolve::checked(SubtractOptions options) {
  options = in_range(options);
  const auto require_odd = [](const char* name, std::optional<int> size) {
    if (size.value_or(1) % 2 == 0) {
      fail(Error::Kind::invalid_option, "{} must be odd, not {}", name, *size);
    }
  };
  require_odd("kernel_size", options.kernel_size);
  require_odd("stamp_size", options.stamp_size);
  if (options.min_value && options.max_value && *options.min_value >= *options.max_value) {
    fail(Error::Kind::invalid_option, "min_value ({}) must be below max_value ({})",
         *options.min_value, *options.max_value);
  }

  constexpr int max_bases = 200;
  int bases = 0;
  for (const auto& gaussian : parse_modulated_gaussians(options.basis)) {
    bases += SpatialTerms{gaussian.degree}.count();
  }
  if (bases > max_bases) {
    fail(Error::Kind::invalid_option, "the basis has {} functions, but may have at most {}", bases,
         max_bases);
  }
  return options;
}

}  // namespace calotype
