// A kernel field as a sum of separable terms, without those that float could not tell from zero:
//
//   K(i, j; x, y) = sum over r and d of filter_r(i) weight_rdj(x, span) T_d(row within the span).
//
// Sums of Gaussians times monomials have few filters, most of which matter in a few rows only, and
// within a span of rows K is nearly linear. So it holds for K^2, which is the variance's kernel.
#pragma once

#include <Eigen/Core>

#include <cstdint>
#include <optional>
#include <vector>

#include "host/convolve/kernel_field.hpp"

namespace calotype::convolve {

/// As generators/convolve/combine.cpp takes it. The filters are centred on column width / 2.
struct Separation {
  struct Shape {
    int span;
    int run;  ///< Weights are listed in runs of this many rows.
  };

  Eigen::MatrixXf filters;  ///< A row for each, from the centre outwards.
  std::vector<float> parities;
  std::vector<std::int32_t> runs;    ///< The filter and the first row of each.
  std::vector<std::int32_t> starts;  ///< Of each d in the runs, and their end.
  Polynomials weights;               ///< In u, and in the v of a span's middle.

  /// Multiply-adds for each pixel.
  double cost(const Shape& shape) const;
};

/// Nothing if the kernel changes so much within a span that its series would cancel in float.
std::optional<Separation> separate(const KernelField& field, bool squared,
                                   const Separation::Shape& shape);

/// About the least that a separation's cost can be, in a hundredth of the time that it takes to
/// make.
double least_separation_cost(const KernelField& field);

}  // namespace calotype::convolve
