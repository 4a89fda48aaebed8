#include "host/convolve/subtraction/linear_algebra.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

namespace calotype::convolve {
namespace {

/// Of a matrix with unit diagonal: below this a pivot or an eigenvalue is mostly round-off.
constexpr double negligible = 1e-12;

}  // namespace

Matrix solve_normal_equations(Matrix normal, const Matrix& sides) {
  const Vector scales = normal.diagonal().unaryExpr(
      [](double diagonal) { return diagonal > 0 ? 1 / std::sqrt(diagonal) : 0; });
  normal = scales.asDiagonal() * normal * scales.asDiagonal();
  Matrix solution = scales.asDiagonal() * sides;

  const Eigen::LLT<Matrix> cholesky(normal);
  if (cholesky.info() == Eigen::Success &&
      cholesky.matrixLLT().diagonal().cwiseAbs2().minCoeff() > negligible) {
    cholesky.solveInPlace(solution);
  } else {
    const Eigen::SelfAdjointEigenSolver<Matrix> eigen(normal);
    const Vector inverses = eigen.eigenvalues().unaryExpr(
        [](double value) { return value > negligible ? 1 / value : 0; });
    const Matrix along_axes = inverses.asDiagonal() * (eigen.eigenvectors().transpose() * solution);
    solution = eigen.eigenvectors() * along_axes;
  }
  return scales.asDiagonal() * solution;
}

Matrix principal_axes(const Matrix& symmetric) {
  return Eigen::SelfAdjointEigenSolver<Matrix>(symmetric).eigenvectors().rowwise().reverse();
}

}  // namespace calotype::convolve
