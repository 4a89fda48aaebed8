#pragma once

#include <vector>

#include "calotype/array.hpp"

namespace calotype::edges {

/// Gaussian derivative filters for every phase of the grid, as weights of rising pixel positions.
///
/// A Gaussian is the convolution of two narrower ones. So most of the blur is done once per pixel,
/// by `smoothing`, and only a short window is left to do for each node and each order.
struct Filters {
  /// Of odd length and padded with zeros at its end; empty if the window does all the blur.
  std::vector<double> smoothing;
  int window = 0;
  /// (phase across the filter, phase along it, order, k).
  std::vector<double> taps;

  /// Five deviations of the rounding error in a first derivative, relative to the image's level.
  double rounding_noise(DType real) const;

  int smoothing_radius() const {
    return smoothing.empty() ? 0 : static_cast<int>(smoothing.size()) / 2 - 1;
  }
};

/// Symmetric, and exact on ramps. Smoothing and window together place edgels within about 0.001
/// pixels of where the whole Gaussian would.
Filters standard_filters(double sigma, int grid);

/// The original detector's, on a grid of 2: not normalised, lopsided, and shorter for phase (0, 0).
Filters toed_filters(double sigma);

}  // namespace calotype::edges
