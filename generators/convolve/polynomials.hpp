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

/// Exact for a power of two, which the compiler's estimate on the CPU is not.
inline Halide::Expr reciprocal(const Halide::Expr& value, const Halide::Target& target) {
  using Halide::Internal::Call;
  if (target.has_gpu_feature()) {
    // An estimate and one of Newton's steps: a true division would branch.
    const Halide::Expr root = Halide::fast_inverse_sqrt(Halide::abs(value));
    const Halide::Expr guess = Halide::select(value < 0, -root, root) * root;
    return guess + guess * (1 - value * guess);
  }
  return Call::make(value.type(), Call::strict_div, {1.0F, value}, Call::PureIntrinsic);
}

/// A table of host/convolve/tables.hpp: (lane, k, group of positions).
template <class Table>
void declare_table(Table& table, int lanes) {
  table.dim(0).set_bounds(0, lanes).dim(1).set_min(0).set_stride(lanes).dim(2).set_min(0);
}

}  // namespace calotype::convolve
