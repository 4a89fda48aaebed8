// How far a displacement field is from a known motion.
#pragma once

#include <cstdint>

#include "calotype/dic.hpp"

#include "host/scenes/speckles.hpp"

namespace calotype::cli {

struct FieldErrors {
  /// Over the valid points, in pixels: u and v pooled, and the larger of their two means.
  double rms = 0;
  double bias = 0;
  std::int64_t points = 0;
  /// Not valid, or valid but half a pixel or more from the truth.
  std::int64_t missed = 0;
};

/// Of a field on the host.
FieldErrors errors_of(const DicField& field, const scenes::Motion& truth);

}  // namespace calotype::cli
