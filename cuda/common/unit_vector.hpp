#pragma once

#include <numbers>

#include "runtime/host_device.hpp"

namespace calotype {

template <class Real>
struct UnitVector {
  Real x;
  Real y;
};

/// Up to this size, `unit_vector` is good to a few units in the last place of 1.
inline constexpr int max_unit_vector_angle = 1024;

template <int N>
inline constexpr double inverse_factorial = inverse_factorial<N - 1> / N;
template <>
inline constexpr double inverse_factorial<0> = 1;

/// 1 / N! - square / (N + 2)! + square^2 / (N + 4)! ..., as far as Real needs at pi / 2.
template <int N, class Real>
CALOTYPE_SHARED Real alternating_series(Real square) {
  constexpr auto term = static_cast<Real>(inverse_factorial<N>);
  if constexpr (N >= (sizeof(Real) == 4 ? 11 : 21)) {
    return term;
  } else {
    return term - square * alternating_series<N + 2>(square);
  }
}

/// (cos angle, sin angle). The libraries of host and device differ in the last bit; this does not.
template <class Real>
CALOTYPE_SHARED UnitVector<Real> unit_vector(Real angle) {
  // Adding this and taking it off again rounds to a whole number.
  constexpr Real rounder = sizeof(Real) == 4 ? 0x1.8p23 : 0x1.8p52;
  constexpr Real pi_head = Real{201} / 64;  // So short that its multiples are exact.
  constexpr Real pi_tail = 9.67653589793238462643e-4;
  const Real half_turns = (angle * std::numbers::inv_pi_v<Real> + rounder) - rounder;
  const Real rest = (angle - half_turns * pi_head) - half_turns * pi_tail;
  const auto sign = static_cast<Real>(1 - 2 * (static_cast<int>(half_turns) & 1));
  return {sign * alternating_series<0>(rest * rest),
          sign * rest * alternating_series<1>(rest * rest)};
}

}  // namespace calotype
