#pragma once

#include <vector>

#include "calotype/subtract.hpp"

#include "host/convolve/subtraction/seeing.hpp"

namespace calotype::convolve {

/// What is decided before the fit.
struct Design {
  bool convolve_science;
  std::vector<KernelModel::ModulatedGaussian> gaussians;
  int kernel_radius;
  int stamp_radius;
};

/// Follows the options, and the PSF widths for what they leave open. Notes the result in `report`.
/// A `rich` basis has higher degrees, for frames that are offset or whose PSFs differ in shape.
Design choose_design(const SubtractOptions& options, const Seeing& seeing, bool rich,
                     Report& report);

}  // namespace calotype::convolve
