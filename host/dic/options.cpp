#include "host/dic/options.hpp"

#include <algorithm>

#include "cuda/dic/sector_solver.hpp"
#include "host/common/text_lists.hpp"
#include "runtime/checked_options.hpp"
#include "runtime/fail.hpp"

namespace calotype {

std::vector<Option> describe(DicOptions& options) {
  return {
      {"subset", options.subset, {5, 501}, "side of a subset in pixels: 3 or more speckles"},
      {"step", options.step, {1, 10000}, "pixels between the points of the grid"},
      {"order", options.order, {1, 2}, "shape function: 1 is affine, 2 quadratic"},
      {"roi", options.roi, "X0,Y0,X1,Y1",
       "first and last points of the grid (default: all that fit)"},
      {"spline", options.spline, {"cubic", "quintic"}, "B-spline that interpolates the frames"},
      {"prefilter",
       options.prefilter,
       {0, 10},
       "sigma of a Gaussian blur of both images, in pixels"},
      {"tolerance",
       options.tolerance,
       {1e-5, 1},
       "a step smaller than this ends the iterations, in pixels"},
      {"iterations", options.iterations, {1, 1000}, "most iterations of a subset"},
      {"min_zncc", options.min_zncc, {0.5, 1}, "least correlation of a valid point"},
      {"reference",
       options.reference,
       {"auto", "first", "previous"},
       "image to match with; auto moves on when the match decays"},
      {"engine",
       options.engine,
       {"auto", "exact", "shared"},
       "solve each subset alone, or warp the frame once for all"},
  };
}

std::vector<Option> describe(StrainOptions& options) {
  return {
      {"window", options.window, {3, 501}, "points a side over which planes are fitted; odd"},
      {"measure",
       options.measure,
       {"green", "small", "hencky", "almansi"},
       "Green-Lagrange, small, logarithmic or Euler-Almansi strain"},
  };
}

std::vector<Option> describe(TrackOptions& options) {
  constexpr Option::Range levels{0, dic::most_levels - 1};
  return {
      {"model",
       options.model,
       {"u", "uv", "uvq", "affine"},
       "shift along x, shift, shift and rotation, or shift and gradients"},
      {"interpolation",
       options.interpolation,
       {"nearest", "bilinear", "bicubic"},
       "how frames are read between pixels"},
      {"colour", options.colour, {"luma", "channels"}, "match brightness, or all three channels"},
      {"criterion", options.criterion, {"znssd", "ssd"}, "znssd is blind to changes of lighting"},
      {"update",
       options.update,
       {"backward", "forward"},
       "inverse-compositional or forward-additive steps"},
      {"description",
       options.description,
       {"eulerian", "lagrangian", "strict_lagrangian"},
       "a sector's pixels stay, move with its centre, or follow the fitted map"},
      {"reference", options.reference, {"first", "previous"}, "image to match with"},
      {"guess",
       options.guess,
       {"auto", "null", "user"},
       "first start: searched for, zero, or given"},
      {"user_guess", options.user_guess, "U,V,...", "the model's parameters for the first pair"},
      {"pyramid_start", options.pyramid_start, levels, "finest level"},
      {"pyramid_step",
       options.pyramid_step,
       {1, levels.most},
       "levels from one that is used to the next"},
      {"pyramid_stop", options.pyramid_stop, levels, "coarsest level"},
      {"iterations", options.iterations, {1, 1000}, "most iterations at a level"},
      {"tolerance",
       options.tolerance,
       {1e-5, 1},
       "a step smaller than this ends a level, in pixels"},
      {"min_zncc", options.min_zncc, {-1, 1}, "least correlation of a valid sector"},
      {"on_error",
       options.on_error,
       {"continue", "stop_frame", "stop_all"},
       "what follows when a sector fails"},
  };
}

std::string_view name_of(DicStatus status) {
  constexpr std::array<std::string_view, dic_status_count> names{
      "ok",  "masked", "outside", "flat", "one_directional", "not_converged", "low_correlation",
      "lost"};
  return names.at(static_cast<int>(status));
}

std::string_view name_of(TrackStatus status) {
  constexpr std::array<std::string_view, 10> names{"ok",
                                                   "model_outside",
                                                   "interpolation_outside",
                                                   "iteration_limit",
                                                   "",
                                                   "singular",
                                                   "",
                                                   "",
                                                   "low_correlation",
                                                   "skipped"};
  return names.at(static_cast<int>(status));
}

int parameter_count(TrackOptions::Model model) { return dic::MotionModel{model}.parameters(); }

namespace dic {

std::vector<int> roi_of(const DicOptions& options) {
  if (options.roi.empty()) return {};
  const std::vector<double> numbers = parse_numbers(options.roi, "roi");
  const auto is_pixel = [](double value) {
    return value >= 0 && value < max_image_side && value == std::floor(value);
  };
  if (numbers.size() != 4 || !std::ranges::all_of(numbers, is_pixel)) {
    fail(Error::Kind::invalid_option, "roi must be X0,Y0,X1,Y1 in whole pixels from 0, not \"{}\"",
         options.roi);
  }
  if (numbers[2] < numbers[0] || numbers[3] < numbers[1]) {
    fail(Error::Kind::invalid_option, "roi {} is empty: X1 and Y1 must not be less than X0 and Y0",
         options.roi);
  }
  return {numbers.begin(), numbers.end()};
}

std::array<double, 6> guess_of(const TrackOptions& options) {
  std::array<double, 6> guess{};
  if (options.guess != TrackOptions::Guess::user) return guess;
  const std::vector<double> numbers = parse_numbers(options.user_guess, "user_guess");
  if (std::ssize(numbers) != parameter_count(options.model) ||
      std::ranges::any_of(numbers, [](double value) { return std::abs(value) > max_image_side; })) {
    fail(Error::Kind::invalid_option, "user_guess must be the model's {} parameters, not \"{}\"",
         parameter_count(options.model), options.user_guess);
  }
  std::ranges::copy(numbers, guess.begin());
  return guess;
}

DicOptions resolved(DicOptions options) {
  options = in_range(options);
  roi_of(options);
  if (options.order == 2 && options.subset < 7) {
    fail(Error::Kind::invalid_option, "order 2 needs a subset of at least 7 pixels");
  }
  if (options.engine == DicOptions::Engine::shared && options.step > options.subset) {
    fail(Error::Kind::invalid_option,
         "the shared engine needs subsets that overlap: a step of at most {}", options.subset);
  }
  return options;
}

StrainOptions resolved(StrainOptions options) {
  if (options.window < 3) {
    fail(Error::Kind::invalid_option,
         "a window of {} holds no neighbour: it counts points, and the smallest usable window is 3",
         options.window);
  }
  options = in_range(options);
  if (options.window % 2 == 0) {
    fail(Error::Kind::invalid_option, "window must be odd, such as {} or {}", options.window - 1,
         options.window + 1);
  }
  return options;
}

TrackOptions resolved(TrackOptions options) {
  options = in_range(options);
  const int levels = options.pyramid_stop - options.pyramid_start;
  if (levels < 0 || levels % options.pyramid_step != 0) {
    fail(Error::Kind::invalid_option,
         "pyramid_stop ({}) must be pyramid_start ({}) plus a multiple of pyramid_step ({})",
         options.pyramid_stop, options.pyramid_start, options.pyramid_step);
  }
  if (!options.user_guess.empty()) options.guess = TrackOptions::Guess::user;
  if (options.description != TrackOptions::Description::eulerian) {
    options.reference = TrackOptions::Reference::previous;
  }
  guess_of(options);
  return options;
}

}  // namespace dic
}  // namespace calotype
