#pragma once

#include <span>
#include <string>
#include <vector>

#include "cuda/clean/component_loop.hpp"
#include "host/clean/psf.hpp"
#include "host/clean/scales.hpp"

namespace calotype::clean {

/// What a component of each scale does to the residual at each scale, in each channel.
///
/// They only steer a batch, after which the residual is computed afresh. So those of extended
/// scales may stop at half the image's size, and leave out what their lattices cannot hold.
struct Responses {
  /// `by_chi_square` compares scales as Cornwell does, and not as Offringa and Smirnov.
  Responses(Stages& stages, const CleanOptions& options, const ScaleBank& bank,
            std::span<const Psf> psfs, double beam, bool by_chi_square,
            std::vector<std::string>& warnings);

  /// On the device, as ComponentLoop takes them.
  Array terms;
  Array gains;
  std::vector<float> biases;  ///< 0 for a scale that the array does not see.
  std::vector<Array> planes;  ///< What the terms point into.
};

}  // namespace calotype::clean
