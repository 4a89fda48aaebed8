#pragma once

namespace calotype {

/// A Gaussian's full width at half maximum, over its sigma.
inline constexpr double fwhm_per_sigma = 2.3548200450309493;

}  // namespace calotype
