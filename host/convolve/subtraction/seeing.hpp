#pragma once

#include <optional>
#include <vector>

#include "host/common/gaussian.hpp"
#include "host/convolve/subtraction/pair.hpp"
#include "host/convolve/subtraction/survey.hpp"

namespace calotype::convolve {

/// What is typical of each frame round its sources.
struct Seeing {
  struct Sigmas {
    double science;
    double reference;
  };

  /// Of the PSFs. None if the options give none and no source looks like a star.
  std::optional<Sigmas> sigmas;
  /// Of the sky, as the variance planes have it.
  double science_variance;
  double reference_variance;
};

Seeing measure_seeing(Engine& engine, const Pair& pair, const std::vector<Cell>& cells,
                      const SubtractOptions& options);

}  // namespace calotype::convolve
