#include "host/convolve/subtraction/stamp_equations.hpp"

#include <algorithm>
#include <cmath>

namespace calotype::convolve {

StampEquations::StampEquations(double* products, const SeparableBasis& basis)
    : products_(products), images_{basis.count()} {
  Eigen::Map<Matrix> matrix(products, images_.count(), images_.count());
  for (int k = 1; k < basis.count(); ++k) {
    if (basis.fluxes[k] == 0) continue;
    matrix.col(k) -= basis.fluxes[k] * matrix.col(0);
    matrix.row(k) -= basis.fluxes[k] * matrix.row(0);
  }
}

double StampEquations::residual(const Vector& solution) const {
  const auto all = products();
  const int count = unknowns();
  double sum = all(images_.target(), images_.target());
  for (int k = 0; k < count; ++k) {
    sum += solution[k] * (all.col(k).head(count).dot(solution) - 2 * all(k, images_.target()));
  }
  return std::max(sum, 0.0);
}

double StampEquations::signal() const {
  const auto all = products();
  const double sum = all(images_.target(), images_.ones());
  return all(images_.target(), images_.target()) - sum * sum / all(images_.ones(), images_.ones());
}

StampEquations::Estimate StampEquations::noise(double kernel_power) const {
  const auto all = products();
  const int first = images_.target_variance();
  const int second = images_.convolved_variance();
  const double sum = all(first, images_.ones()) + kernel_power * all(second, images_.ones());
  const double squares = all(first, first) + kernel_power * (2 * all(first, second) +
                                                             kernel_power * all(second, second));
  // Frames that claim no noise still have that of their rounding.
  const double rounding = 1e-13 * all(images_.target(), images_.target());
  return {std::max({sum, rounding, 1e-100}), std::sqrt(2 * squares)};
}

StampEquations::Estimate StampEquations::flux_ratio(double basis_power) const {
  const auto all = products();
  const int count = unknowns();
  Matrix sides = Matrix::Identity(count, 2);
  sides.col(1) = all.col(images_.target()).head(count);
  const Matrix solved = solve_normal_equations(all.topLeftCorner(count, count), sides);
  const double ratio = solved(0, 1);
  const double variance =
      noise(ratio * ratio * basis_power).value / all(images_.ones(), images_.ones());
  return {ratio, std::sqrt(variance * std::max(solved(0, 0), 0.0))};
}

}  // namespace calotype::convolve
