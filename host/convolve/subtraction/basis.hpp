#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "calotype/kernel_model.hpp"

#include "cuda/convolve/stamp_products.hpp"

namespace calotype::convolve {

/// The span of KernelModel::alard_lupton, made of products of a few one-dimensional filters.
/// Basis k is the product that pairs[k] names, less fluxes[k] times the first, which sums to 1. So
/// the first alone carries flux.
struct SeparableBasis {
  int radius;
  std::vector<double> filters;  ///< Each of side() taps.
  std::vector<std::int32_t> reaches;
  std::vector<FilterPair> pairs;
  std::vector<double> fluxes;

  SeparableBasis(std::span<const KernelModel::ModulatedGaussian> gaussians, int kernel_radius);

  int side() const { return 2 * radius + 1; }
  int count() const { return static_cast<int>(pairs.size()); }
  /// count() x side() x side().
  std::vector<double> images() const;
};

}  // namespace calotype::convolve
