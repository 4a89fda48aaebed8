#pragma once

#include <cstdint>

#include "runtime/host_device.hpp"

namespace calotype::convolve {

/// Counted from the corner of the frames' overlap.
struct Pixel {
  std::int32_t x;
  std::int32_t y;
};

CALOTYPE_SHARED double not_a_number() { return __builtin_nan(""); }

/// A frame as the hand-written steps read it. Pitches count elements.
struct FramePixels {
  const float* image;
  const float* variance;
  const void* mask;
  std::int64_t image_pitch;
  std::int64_t variance_pitch;
  std::int64_t mask_pitch;
  bool wide_mask;
  std::uint32_t bad_bits;
  double sky;
  float blank_size;  ///< A value of this size or more is bad too.

  /// NaN for a bad pixel, so that one spoils every sum that it enters.
  CALOTYPE_SHARED double above_sky(int x, int y) const {
    const std::int64_t at = y * mask_pitch + x;
    const std::uint32_t bits = wide_mask ? static_cast<const std::uint32_t*>(mask)[at]
                                         : static_cast<const std::uint16_t*>(mask)[at];
    const float value = image[y * image_pitch + x];
    return (bits & bad_bits) != 0 || abs(value) >= blank_size ? not_a_number() : value - sky;
  }

  CALOTYPE_SHARED double variance_at(int x, int y) const {
    return variance[y * variance_pitch + x];
  }
};

}  // namespace calotype::convolve
