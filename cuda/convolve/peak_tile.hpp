// What the peak map (generators/convolve/peaks.cpp) holds for each square tile of a frame.
#pragma once

#include <cstdint>

namespace calotype::convolve {

struct PeakTile {
  using Scalar = std::int32_t;
  static constexpr int position_bits = 5;
  /// The last tile of a row or column is moved back to end with the frame.
  static constexpr int side = 1 << position_bits;
  /// Far enough apart that resampling has left two pixels' noise independent.
  static constexpr int lag = 4;
  static constexpr int words = 3;
  static constexpr std::int32_t not_finite = 0x7F800000;

  /// The brightest pixel, as an integer that sorts as its value does, with its row and column in
  /// the lowest bits. At least `not_finite` if any pixel is not.
  std::int32_t peak;
  float mean;
  /// The mean absolute difference of pixels `lag` rows apart.
  float roughness;
};

/// Between a float's bits and an integer in the same order, either way.
template <class Integer>
Integer in_float_order(const Integer& bits) {
  return bits ^ ((bits >> 31) & 0x7FFFFFFF);
}

}  // namespace calotype::convolve
