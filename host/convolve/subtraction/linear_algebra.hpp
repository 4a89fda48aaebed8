#pragma once

#include <Eigen/Core>

namespace calotype::convolve {

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

/// Solves normal equations, given by their lower triangle, for each column of `sides`. Combinations
/// of unknowns that the equations leave open come out as zero.
Matrix solve_normal_equations(Matrix normal, const Matrix& sides);

/// Of a symmetric matrix, as columns, from the largest eigenvalue down.
Matrix principal_axes(const Matrix& symmetric);

}  // namespace calotype::convolve
