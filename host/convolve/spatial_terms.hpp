#pragma once

#include <vector>

#include "calotype/kernel_model.hpp"

namespace calotype::convolve {

/// The functions of one axis, degree 0 up to `terms.degree`, at a coordinate. `Number` is a double
/// or a polynomial in it.
template <class Number>
std::vector<Number> axis_terms(const SpatialTerms& terms, const Number& coordinate, double least,
                               double most) {
  const bool chebyshev = terms.kind == SpatialTerms::Kind::chebyshev;
  const Number u = chebyshev
                       ? (coordinate + Number(-(least + most) / 2)) * Number(2 / (most - least))
                       : coordinate;
  std::vector<Number> values{Number(1), u};
  for (int n = 2; n <= terms.degree; ++n) {
    const Number power = u * values[n - 1];
    values.push_back(chebyshev ? power * Number(2) + values[n - 2] * Number(-1) : power);
  }
  return values;
}

/// Every term at (x, y), in the order that SpatialTerms states.
template <class Number>
std::vector<Number> spatial_terms(const SpatialTerms& terms, const Number& x, const Number& y) {
  const std::vector<Number> across = axis_terms(terms, x, terms.x_min, terms.x_max);
  const std::vector<Number> down = axis_terms(terms, y, terms.y_min, terms.y_max);
  std::vector<Number> values;
  for (int total = 0; total <= terms.degree; ++total) {
    for (int q = 0; q <= total; ++q) values.push_back(across[total - q] * down[q]);
  }
  return values;
}

}  // namespace calotype::convolve
