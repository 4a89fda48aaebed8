#include "host/clean/options.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "host/common/text_lists.hpp"
#include "runtime/checked_options.hpp"
#include "runtime/fail.hpp"

namespace calotype {

std::vector<Option> describe(CleanOptions& options) {
  constexpr double unbounded = std::numeric_limits<double>::infinity();
  return {
      {"method",
       options.method,
       {"multiscale", "hogbom", "cornwell"},
       "WSClean's scales, points alone, or CASA's scales"},
      {"exact", options.exact, "for hogbom: take the very steps of a search of every pixel"},
      {"threshold", options.threshold, {0, unbounded}, "stop at this peak, in the image's units"},
      {"auto_threshold",
       options.auto_threshold,
       {0, unbounded},
       "stop at so many sigma; with no other stop, 1 within an auto-mask of 5"},
      {"auto_mask",
       options.auto_mask,
       {0, unbounded},
       "clean to so many sigma, then go on only at the places used"},
      {"niter", options.niter, {0, 1e9}, "most iterations"},
      {"gain", options.gain, {1e-4, 1}, "part of the peak that an iteration takes"},
      {"mgain", options.mgain, {1e-4, 1}, "part of the first peak to remove before a major cycle"},
      {"negative",
       options.negative,
       {"allow", "forbid", "stop"},
       "what to do about negative components"},
      {"border", options.border, {0, 50}, "percent of each side that is kept free of components"},
      {"local_rms", options.local_rms, "weight the search by the noise within 25 beams"},
      {"scales", options.scales, "sizes such as 0,12,24",
       "in pixels: full widths, or radii for cornwell; unset: from the beam"},
      {"max_scales", options.max_scales, {1, 32}, "most scales, if they come from the beam"},
      {"beam_size",
       options.beam_size,
       {0.5, 1e4},
       "the beam that scales count in, in pixels; unset: the fitted minor axis"},
      {"shape", options.shape, {"tapered", "gaussian"}, "of multiscale's components"},
      {"scale_bias", options.scale_bias, {0.05, 2}, "for multiscale: lower favours large scales"},
      {"small_scale_bias",
       options.small_scale_bias,
       {-1, 1},
       "for cornwell: higher favours small scales"},
      {"restore", options.restore, "make the restored image"},
  };
}

std::string_view name_of(StopReason reason) {
  constexpr std::array names{
      "iterations",         "threshold",        "sigma",       "first_peak_fraction",
      "negative_component", "nothing_to_clean", "no_progress", "diverged"};
  return names.at(static_cast<std::size_t>(reason));
}

CleanOptions clean::resolved(CleanOptions options) {
  options = in_range(options);
  const auto require = [](bool holds, const char* rule) {
    if (!holds) fail(Error::Kind::invalid_option, "{}", rule);
  };
  const bool hogbom = options.method == CleanOptions::Method::hogbom;
  const std::vector<double> sizes = parse_numbers(options.scales, "scales");
  require(hogbom || !options.exact, "exact needs the method hogbom");
  require(!hogbom || sizes.empty(), "the method hogbom has no scales");
  require(sizes.size() <= 32 &&
              std::ranges::all_of(sizes,
                                  [](double size) { return size >= 0 && size <= max_image_side; }),
          "scales must be at most 32 sizes, from 0 to 65536");
  if (!options.threshold && !options.auto_threshold && !options.niter) {
    options.auto_mask = options.auto_mask.value_or(5);
    options.auto_threshold = std::min(1.0, *options.auto_mask);
  }
  require(!options.auto_mask || options.auto_threshold <= options.auto_mask,
          "auto_mask must not be below auto_threshold");
  return options;
}

}  // namespace calotype
