#pragma once

#include <numbers>

#include "runtime/host_device.hpp"

namespace calotype {

/// atan2 to float precision (3e-7 radians) without a branch or a call, so that it vectorises:
/// Abramowitz and Stegun 4.4.49 on the first octant, then reflections.
template <class V>
CALOTYPE_SHARED V float_atan2(const V& y, const V& x) {
  constexpr float pi = std::numbers::pi_v<float>;
  constexpr float coefficients[] = {0.0429096138F, -0.0752896400F, 0.1065626393F, -0.1420889944F,
                                    0.1999355085F, -0.3333314528F, 1.0F};
  const V larger = max(abs(x), abs(y));
  const V ratio = min(abs(x), abs(y)) / select(larger > 0, larger, V(1.0F));
  const V square = ratio * ratio;
  V series = 0.0028662257F * square - 0.0161657367F;
  CALOTYPE_UNROLL
  for (const float coefficient : coefficients) series = series * square + coefficient;
  const V octant = series * ratio;
  const V quadrant = select(abs(y) > abs(x), pi / 2 - octant, octant);
  const V half = select(x < 0, pi - quadrant, quadrant);
  return select(y < 0, -half, half);
}

}  // namespace calotype
