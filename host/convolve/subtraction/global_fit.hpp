// One smoothly varying kernel and background for all stamps.
#pragma once

#include <vector>

#include "host/convolve/subtraction/stamp_equations.hpp"
#include "runtime/thread_pool.hpp"

namespace calotype::convolve {

struct WeightedStamp {
  const StampEquations* equations;
  double weight;
  /// The spatial terms at its centre, up to the highest degree in use.
  const Vector* terms;
};

struct Degrees {
  int flux;
  int kernel;
  int background;
};

/// The coefficient of each spatial term (columns) in each of a stamp's unknowns (rows).
Matrix fit_globally(ThreadPool& threads, const std::vector<WeightedStamp>& stamps, Degrees degrees);

/// What the stamps must give before a degree is fitted.
struct Evidence {
  int stamps_per_term;
  /// The most that the variance of the fit may be at a corner, in units of one stamp's own.
  double corner_variance;
};

/// The highest degree up to `wanted` that the stamps pin down over its Chebyshev box.
int bearable_degree(const std::vector<WeightedStamp>& stamps, SpatialTerms wanted, Evidence needed);

}  // namespace calotype::convolve
