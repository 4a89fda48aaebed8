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
class Responses {
 public:
  /// `by_chi_square` compares scales as Cornwell does, and not as Offringa and Smirnov. The stages,
  /// the bank and the PSFs' planes must outlive it.
  Responses(Stages& stages, const CleanOptions& options, const ScaleBank& bank,
            std::span<const Psf> psfs, double beam, bool by_chi_square,
            std::vector<std::string>& warnings);

  /// 0 for a scale that the array does not see.
  float bias(int scale) const { return biases_[scale]; }
  /// On the device, as ComponentLoop takes them.
  const float* gains() const { return static_cast<const float*>(gains_.data()); }
  /// Likewise, but only those between the segments' scales. A term takes up to an image's memory,
  /// and most skies never list the widest scales, so each is made when it is first needed.
  const CrossTerm* terms_for(std::span<const Segment> segments);

 private:
  CrossTerm& term(int channel, int s, int t) { return table_[(channel * count_ + s) * count_ + t]; }
  /// `base` * a scale's kernel, from the former's spectrum.
  Array convolved(const View& base, int scale, int shift) const;
  /// Makes the missing terms between `t` and some scales up to it. Returns whether any was missing.
  bool complete(int channel, int t, std::span<const int> scales);

  Stages* stages_;
  const ScaleBank* bank_;
  int count_;
  std::vector<Array> spectra_;  ///< Of each channel's PSF.
  std::vector<CrossTerm> table_;
  std::vector<Array> planes_;  ///< What the terms point into.
  Array device_table_;
  Array gains_;
  std::vector<float> biases_;
};

}  // namespace calotype::clean
