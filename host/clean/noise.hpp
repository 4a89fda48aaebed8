#pragma once

#include "host/clean/stages.hpp"

namespace calotype::clean {

struct Scatter {
  double sigma = 0;
  double median = 0;
};

/// 1.4826 times the median absolute deviation of the finite pixels, from up to 16,384 of them,
/// which gives it to 1%.
Scatter measure_scatter(const Stages& stages, const View& plane);

/// Whether an image has the exact zeros with which imagers pad beyond the primary beam. One that is
/// nearly all zero, and hardly negative, is taken to be a test pattern.
bool is_padded(const Stages& stages, const View& dirty);

/// What a noise map makes of the search: the least noise, and that over each pixel's own.
struct NoiseWeights {
  double least = 0;
  Array factors = {};  ///< On the device. 0 where the noise is not a number above zero.
};

NoiseWeights weights_from_map(const Stages& stages, const View& noise);
/// From the root mean square of a residual, under a Gaussian that is `window` pixels wide.
NoiseWeights weights_from_residual(const Stages& stages, const View& residual, double window);

}  // namespace calotype::clean
