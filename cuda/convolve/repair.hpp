// Adds to a tile what the pixels that were lifted out of its input contribute: tap by tap, in
// double, so that NaN and infinity spread by IEEE rules over exactly the taps that are not zero.
#pragma once

#include <cstdint>

#include "cuda/convolve/frame_steps.hpp"
#include "runtime/gpu.hpp"
#include "runtime/host_device.hpp"

namespace calotype::convolve {

/// The sum of term(m) u^p v^q, with m in the order of SpatialTerms.
template <class Number, class Term>
CALOTYPE_SHARED Number polynomial_at(int degree, Number u, double v, Term term) {
  const auto down = [&](int p) __attribute__((always_inline)) {
    Number value = term(degree * (degree + 1) / 2 + degree - p);
    for (int q = degree - p - 1; q >= 0; --q) {
      value = value * Number(v) + term((p + q) * (p + q + 1) / 2 + q);
    }
    return value;
  };
  Number value = down(degree);
  for (int p = degree - 1; p >= 0; --p) value = value * u + down(p);
  return value;
}

struct Repair {
  /// Zeros after each row of `terms`, for the widest vector.
  static constexpr int padding = 8;

  Rows<const float> plane;  ///< Tap (i, j) of result(x, y) reads (x + i, y + j).
  Rows<const float> rest;   ///< Differs from `plane` where a pixel was lifted.
  Rows<float> result;
  int width;
  int height;

  /// [term][j][kernel_width - 1 - i]: backwards, as one pixel meets them along a row of the result.
  const double* terms;
  const double* divisor;  ///< [term]
  int degree;
  int kernel_width;
  int kernel_height;
  bool squared;       ///< The plane is a variance.
  bool full_support;  ///< No tap is zero everywhere.
  /// The polynomials' variables at result(0, 0), and their step.
  double u;
  double v;
  double scale;

  CALOTYPE_SHARED bool is_lifted(int x, int y) const { return !(plane(x, y) == rest(x, y)); }

  /// What `value` adds at (x, y) through the tap `back` from the end of row j. `load` reads a term,
  /// and in a twin those of the next pixels with it.
  template <class Number, class Load>
  CALOTYPE_SHARED Number share(double value, int back, int j, Number x, int y, Load load) const {
    const std::int64_t row = kernel_width + padding;
    const double* const tap = terms + j * row + back;
    const Number k = polynomial_at(
        degree, x * Number(scale) + Number(u), y * scale + v,
        [&](int m) __attribute__((always_inline)) { return load(tap + m * row * kernel_height); });
    const Number product = k * Number(value);
    return select(k == Number(0.0), Number(0.0), squared ? k * product : product);
  }

  CALOTYPE_SHARED void add(int x, int y, double shares) const {
    if (shares == 0) return;
    const double sum =
        polynomial_at(degree, x * scale + u, y * scale + v,
                      [&](int m) __attribute__((always_inline)) { return divisor[m]; });
    result(x, y) = static_cast<float>(result(x, y) + shares / (squared ? sum * sum : sum));
  }
};

/// Queues the repair on the stream.
void launch_repair(Gpu& device, int block_size, const Repair& repair);

}  // namespace calotype::convolve
