// Which stamps disagree with the rest. Both tests allow for the errors that grow with brightness,
// or they would throw out the very stamps that hold the fit.
#pragma once

#include <vector>

#include "host/convolve/subtraction/stamp_equations.hpp"

namespace calotype::convolve {

/// With fewer there is no majority.
inline constexpr std::size_t least_stamps = 3;

/// Variable stars, by each stamp's own flux ratio.
std::vector<bool> flux_outliers(const std::vector<StampEquations::Estimate>& ratios, double sigmas);

/// All in units of the residual that noise alone would leave.
struct Misfit {
  double score;
  double error;   ///< Of the score, from noise.
  double signal;  ///< The score if nothing were subtracted.
};

/// Cosmic rays, moving objects and defects, by the residual of the global fit.
std::vector<bool> residual_outliers(const std::vector<Misfit>& misfits, double sigmas);

}  // namespace calotype::convolve
