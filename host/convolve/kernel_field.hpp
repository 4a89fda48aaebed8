// A kernel model with its bases folded into its spatial terms, ready for one region.
#pragma once

#include <Eigen/Core>

#include <cstdint>
#include <vector>

#include "calotype/kernel_model.hpp"

#include "host/convolve/region.hpp"

namespace calotype::convolve {

/// A list of polynomials in u and v: a row for each, and a column for each monomial.
struct Polynomials {
  int degree = 0;
  Eigen::MatrixXd terms;

  static Polynomials zeros(Eigen::Index count, int degree);
  /// The column of u^p v^q, as in SpatialTerms.
  static int column(int p, int q) { return (p + q) * (p + q + 1) / 2 + q; }

  Eigen::Index count() const { return terms.rows(); }
  Eigen::VectorXd at(double u, double v) const;
  Polynomials squared() const;
};

/// K(x, y) = taps(u, v) / divisor(u, v), with u = (x - x_anchor) * scale, and likewise v.
struct KernelField {
  struct Point {
    double u;
    double v;
  };

  /// Throws if `normalize` would divide by zero within the region.
  KernelField(const KernelModel& model, bool normalize, const Region& region);

  double u_at(double x) const { return (x - static_cast<double>(x_anchor)) * scale; }
  double v_at(double y) const { return (y - static_cast<double>(y_anchor)) * scale; }
  bool has_full_support() const { return std::ssize(support) == taps.count(); }
  /// Whether the kernel equals its own half-turn, to far better than float.
  bool is_symmetric() const;

  int width;
  int height;
  std::int64_t x_anchor = 0;
  std::int64_t y_anchor = 0;
  double scale = 1;
  Polynomials taps;  ///< In raster order, and about 1 in size.
  Polynomials divisor;
  std::vector<int> support;    ///< The taps that are not zero everywhere.
  std::vector<Point> samples;  ///< A grid over the region, fine enough to bound the polynomials.

 private:
  void fold(const KernelModel& model, const Region& region);
  void require_nonzero_sum() const;
};

}  // namespace calotype::convolve
