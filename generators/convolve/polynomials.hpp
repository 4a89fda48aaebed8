#pragma once

#include <Halide.h>

#include <functional>

namespace calotype::convolve {

/// The sum of coefficient(p) u^p for p up to `degree`.
inline Halide::Expr horner(int degree, const Halide::Expr& u,
                           const std::function<Halide::Expr(int p)>& coefficient) {
  Halide::Expr value = coefficient(degree);
  for (int p = degree - 1; p >= 0; --p) value = value * u + coefficient(p);
  return value;
}

/// Correctly rounded: the compiler's estimate would not even keep 1.
inline Halide::Expr reciprocal(const Halide::Expr& value) {
  using Halide::Internal::Call;
  return Call::make(value.type(), Call::strict_div, {1.0F, value}, Call::PureIntrinsic);
}

}  // namespace calotype::convolve
