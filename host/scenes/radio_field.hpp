// An interferometer's view of a sky whose truth is known.
#pragma once

#include <cstdint>

#include "calotype/array.hpp"

namespace calotype::scenes {

/// The field F(N): 64 antennas, N / 4 points, N / 64 Gaussians, and noise of 0.2 mJy. The images
/// are f32, on the host.
struct RadioField {
  Array dirty;       ///< N x N.
  Array double_psf;  ///< 2N x 2N, with its peak at (N, N).
  Array sky;         ///< N x N, in Jy a pixel.

  /// The middle N x N of the other.
  View psf() const;
};

/// `side` is even.
RadioField radio_field(std::int64_t side);

}  // namespace calotype::scenes
