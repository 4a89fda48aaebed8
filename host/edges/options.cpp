#include "host/edges/options.hpp"

#include <limits>

#include "runtime/checked_options.hpp"
#include "runtime/fail.hpp"

namespace calotype {

std::vector<Option> describe(EdgeOptions& options) {
  constexpr double unbounded = std::numeric_limits<double>::infinity();
  return {
      {"sigma", options.sigma, {0.7, 100}, "Gaussian scale in pixels"},
      {"threshold",
       options.threshold,
       {0, unbounded},
       "least gradient in input units per pixel (default 2), or probability (default 0.2)"},
      {"grid", options.grid, {1, 4}, "nodes per pixel along each axis: 1, 2 or 4"},
      {"method", options.method, {"standard", "toed"}, "toed repeats the original, faults and all"},
      {"input", options.input, {"image", "probability"}, "an image, or an edge-probability map"},
      {"colour", options.colour, {"luma", "channels"}, "detect in brightness, or in all channels"},
      {"precision", options.precision, {"float", "double"}, "number type of the results"},
      {"curvature_correction", options.curvature_correction,
       "undo the pull of smoothing towards the centre of a curve"},
      {"optical_sigma", options.optical_sigma, {0, 100}, "blur of the optics, for that correction"},
      {"maps", options.maps, "also give dense gradient, magnitude, orientation and position maps"},
      {"contours", options.contours, "link edgels into ordered contours"},
      {"high", options.high, {0, unbounded}, "keep only contours whose strength reaches this"},
      {"min_length",
       options.min_length,
       {0, unbounded},
       "keep only contours this many pixels long"},
      {"curvelets", options.curvelets, "group edgels into curvelets, which give curvature"},
      {"curvelet_style",
       options.curvelet_style,
       {"both", "forward", "backward", "centred"},
       "where a curvelet's members lie from its anchor"},
      {"curvelet_radius", options.curvelet_radius, {1, 10}, "reach of a curvelet in pixels"},
      {"curvelet_position_tolerance",
       options.curvelet_position_tolerance,
       {0.05, 1},
       "uncertainty of an edgel's position in pixels"},
      {"curvelet_angle_tolerance",
       options.curvelet_angle_tolerance,
       {1, 45},
       "uncertainty of an edgel's tangent in degrees"},
      {"curvelet_max_curvature",
       options.curvelet_max_curvature,
       {0.001, 2},
       "largest curvature of a curvelet, per pixel"},
      {"curvelet_members", options.curvelet_members, {3, 7}, "most edgels in a curvelet"},
  };
}

EdgeOptions edges::resolved(EdgeOptions options) {
  options = in_range(options);
  const auto require = [](bool holds, const char* rule) {
    if (!holds) fail(Error::Kind::invalid_option, "{}", rule);
  };
  const bool toed = options.method == EdgeOptions::Method::toed;
  const bool probability = options.input == EdgeOptions::Input::probability;
  const bool channels = options.colour == EdgeOptions::Colour::channels;
  require(options.grid != 3, "grid must be 1, 2 or 4, not 3");
  require(
      !toed || (options.grid == 2 && !probability && !channels && !options.curvature_correction),
      "method toed has grid 2, and no probability input, colour or curvature correction");
  require(!toed || options.sigma <= 10, "method toed takes a sigma of at most 10");
  require(!probability || !(channels || options.curvature_correction || options.maps),
          "a probability map has no colour, curvature correction or gradient maps");

  if (probability) options.grid = 1;
  options.threshold = options.threshold.value_or(probability ? 0.2 : 2);
  if (options.high && *options.high < *options.threshold) {
    fail(Error::Kind::invalid_option, "high ({}) must not be below threshold ({})", *options.high,
         *options.threshold);
  }
  options.contours = options.contours || options.high || options.min_length > 0;
  return options;
}

}  // namespace calotype
