#pragma once

namespace calotype {

/// A Gaussian's full width at half maximum, over its sigma.
inline constexpr double fwhm_per_sigma = 2.3548200450309493;
/// Its sigma, over the median distance from its centre.
inline constexpr double sigma_per_median_deviation = 1.4826022;

}  // namespace calotype
