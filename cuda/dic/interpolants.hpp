// Interpolation kernels. Tap k of a kernel weighs the sample at floor(x) + k - before.
#pragma once

#include "runtime/host_device.hpp"

namespace calotype::dic {

// Each kernel is symmetric, so `piece(pair, power)` lists only the taps from the last inwards, as
// polynomials in s = x - floor(x) - 1/2; the mirror tap has -s.
//
// A smooth kernel's pieces may be used `slack` pixels beyond their interval, which lets a vector of
// pixels share one floor. The error is slack^n / n! times the n + 1st difference of the samples,
// with n the degree: under 1e-5 of it.

struct Linear {
  static constexpr int taps = 2;
  static constexpr float slack = 0;
  CALOTYPE_SHARED static constexpr float piece(int /*pair*/, int power) {
    return power == 0 ? 0.5F : 1;
  }
};

struct CatmullRom {
  static constexpr int taps = 4;
  static constexpr float slack = 0;
  CALOTYPE_SHARED static constexpr float piece(int pair, int power) {
    constexpr float sixteenths[2][4] = {{-1, -2, 4, 8}, {9, 22, -4, -24}};
    return sixteenths[pair][power] / 16;
  }
};

struct CubicSpline {
  static constexpr int taps = 4;
  static constexpr float slack = 0.035F;
  CALOTYPE_SHARED static constexpr float piece(int pair, int power) {
    constexpr float parts[2][4] = {{1, 6, 12, 8}, {23, 30, -12, -24}};
    return parts[pair][power] / 48;
  }
};

struct QuinticSpline {
  static constexpr int taps = 6;
  static constexpr float slack = 0.25F;
  CALOTYPE_SHARED static constexpr float piece(int pair, int power) {
    constexpr float parts[3][6] = {{1, 10, 40, 80, 80, 32},
                                   {237, 750, 840, 240, -240, -160},
                                   {1682, 1540, -880, -1120, 160, 320}};
    return parts[pair][power] / 3840;
  }
};

template <class Kernel>
inline constexpr int taps_before = Kernel::taps / 2 - 1;

/// The weights of the taps at a fraction of a pixel, or with `Slope` their derivatives.
template <class Kernel, class T, bool Slope = false>
struct Weights {
  CALOTYPE_SHARED explicit Weights(const T& fraction) {
    const T s = fraction - 0.5F;
    const T square = s * s;
    CALOTYPE_UNROLL
    for (int pair = 0; pair < Kernel::taps / 2; ++pair) {
      constexpr int last = Kernel::taps - 2;
      T even = coefficient(pair, last);
      T odd = coefficient(pair, last + 1);
      CALOTYPE_UNROLL
      for (int power = last - 2; power >= 0; power -= 2) {
        even = even * square + coefficient(pair, power);
        odd = odd * square + coefficient(pair, power + 1);
      }
      of[Kernel::taps - 1 - pair] = even + s * odd;
      of[pair] = Slope ? s * odd - even : even - s * odd;
    }
  }

  /// The weighted sum of value(0), value(1) and so on.
  template <class Values>
  CALOTYPE_SHARED T apply(const Values& value) const {
    T sum = of[0] * value(0);
    CALOTYPE_UNROLL
    for (int tap = 1; tap < Kernel::taps; ++tap) sum = sum + of[tap] * value(tap);
    return sum;
  }

  T of[Kernel::taps];

 private:
  CALOTYPE_SHARED static constexpr float coefficient(int pair, int power) {
    if (!Slope) return Kernel::piece(pair, power);
    return power + 1 < Kernel::taps ? (power + 1) * Kernel::piece(pair, power + 1) : 0;
  }
};

/// The value at fractions of a pixel `across` and `down`, from the samples tap(i, j).
template <class Kernel, class T, class Taps>
CALOTYPE_SHARED T interpolate(const T& across, const T& down, const Taps& tap) {
  const Weights<Kernel, T> columns(across);
  return Weights<Kernel, T>(down).apply(
      [&](int j) { return columns.apply([&](int i) { return tap(i, j); }); });
}

template <class T>
struct SlopedValue {
  T value, along_x, along_y;
};

/// The same, with the interpolant's own gradient.
template <class Kernel, class T, class Taps>
CALOTYPE_SHARED SlopedValue<T> interpolate_with_slopes(const T& across, const T& down,
                                                       const Taps& tap) {
  const Weights<Kernel, T> columns(across);
  const Weights<Kernel, T, true> column_slopes(across);
  const Weights<Kernel, T> rows(down);
  const auto row = [&](int j) { return columns.apply([&](int i) { return tap(i, j); }); };
  return {rows.apply(row),
          rows.apply([&](int j) { return column_slopes.apply([&](int i) { return tap(i, j); }); }),
          Weights<Kernel, T, true>(down).apply(row)};
}

/// [1 -8 0 8 -1] / 12, of value(-2) to value(2). Its noise is independent of value(0)'s.
template <class Values>
CALOTYPE_SHARED auto central_slope(const Values& value) {
  return (value(1) - value(-1)) * (8.0F / 12) - (value(2) - value(-2)) * (1.0F / 12);
}

}  // namespace calotype::dic
