#include <limits>

#include "calotype/lines.hpp"

#include "cuda/lines/pencil.hpp"

namespace calotype {
namespace {

constexpr double unbounded = std::numeric_limits<double>::infinity();

}  // namespace

std::vector<Option> describe(SegmentOptions& options) {
  return {
      {"max_side",
       options.max_side,
       {16, max_image_side},
       "shrink larger images to this many pixels for detection"},
      {"max_segments",
       options.max_segments,
       {1, lines::no_row},
       "longest segments kept in an image"},
      {"threshold",
       options.threshold,
       {0.01, 255},
       "least gradient, in grey levels of 255 a pixel"},
      {"min_length",
       options.min_length,
       {0, max_image_side},
       "least length in pixels (default: 0.005 of the diagonal, and 8)"},
  };
}

std::vector<Option> describe(LineOptions& options) {
  return {
      {"neighbours",
       options.neighbours,
       {2, lines::most_neighbours},
       "images that each is matched with"},
      {"min_overlap", options.min_overlap, {0.01, 0.99}, "least epipolar overlap of a match"},
      {"knn",
       options.knn,
       {0, lines::most_knn},
       "matches kept for a segment in each neighbour; 0 keeps the most"},
      {"sigma_p",
       options.sigma_p,
       {-unbounded, 1000},
       "uncertainty of poses and segments in pixels; if negative, in model units"},
      {"sigma_a", options.sigma_a, {0.1, 90}, "uncertainty of a line's direction in degrees"},
      {"scene_depth",
       options.scene_depth,
       {1e-9, unbounded},
       "distance at which a negative sigma_p holds (default: the points' median)"},
      {"min_views", options.min_views, {3, 1000}, "images that must see each part of a line"},
      {"collinearity",
       options.collinearity,
       {0.01, 100},
       "also link segments of one image that are collinear to this many pixels"},
      {"diffusion", options.diffusion, "sharpen the affinity graph by replicator dynamics"},
      {"refine", options.refine,
       "fit lines to their segments, and look for them in further images"},
      {"undistorted_segments", options.undistorted_segments,
       "given segments are free of lens distortion already"},
  };
}

}  // namespace calotype
