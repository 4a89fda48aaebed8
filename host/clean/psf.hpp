#pragma once

#include <optional>

#include "calotype/clean.hpp"

#include "host/clean/stages.hpp"

namespace calotype::clean {

/// A PSF with a peak of 1 and no blanks, cut to the offsets that an image has.
struct Psf {
  /// Nothing, if no pixel is above zero.
  static std::optional<Psf> prepare(Stages& stages, const View& given, Size image);

  Array plane;
  Point centre;
  LinearFilter filter;
  Array lobe;  ///< The pixels round the peak, on the host.
  float peak;  ///< As it was given.
  bool is_centred;
  bool covers_image;  ///< It has every offset, so the residual is the true one.
};

}  // namespace calotype::clean
