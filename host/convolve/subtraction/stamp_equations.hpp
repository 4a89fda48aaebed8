#pragma once

#include "host/convolve/subtraction/basis.hpp"
#include "host/convolve/subtraction/linear_algebra.hpp"

namespace calotype::convolve {

/// One stamp's least-squares problem. Its unknowns are a coefficient for each basis, and then the
/// background.
class StampEquations {
 public:
  struct Estimate {
    double value;
    double error;
  };

  /// Refers to one stamp's part of StampJob::products, which it turns into those of the basis.
  StampEquations(double* products, const SeparableBasis& basis);

  /// Whether all its pixels were good.
  bool usable() const { return products().allFinite(); }
  /// Of the images of StampImages.
  Eigen::Map<const Matrix> products() const {
    return {products_, images_.count(), images_.count()};
  }
  int unknowns() const { return images_.bases + 1; }

  /// Sums over the stamp: of the squared residual, and of the squared signal above its mean.
  double residual(const Vector& solution) const;
  double signal() const;
  /// The residual that noise alone leaves, under a kernel whose squares sum to `kernel_power`.
  Estimate noise(double kernel_power) const;

  /// From this stamp alone. `basis_power` is the sum of the first basis's squares.
  Estimate flux_ratio(double basis_power) const;

 private:
  const double* products_;
  StampImages images_;
};

}  // namespace calotype::convolve
