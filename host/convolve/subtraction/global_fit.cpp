#include "host/convolve/subtraction/global_fit.hpp"

#include <algorithm>

namespace calotype::convolve {
namespace {

int terms_of(int degree) { return SpatialTerms{degree}.count(); }

/// Where the product of spatial terms m and n stands in a list of each such pair once.
int pair_index(int m, int n) { return std::max(m, n) * (std::max(m, n) + 1) / 2 + std::min(m, n); }

/// weight P_m P_n: a row for each stamp, and a column for each pair.
Matrix weighted_pairs(const std::vector<WeightedStamp>& stamps, int terms) {
  Matrix pairs(stamps.size(), pair_index(terms, 0));
  for (int t = 0; t < pairs.rows(); ++t) {
    const Vector& at = *stamps[t].terms;
    for (int m = 0; m < terms; ++m) {
      for (int n = 0; n <= m; ++n) pairs(t, pair_index(m, n)) = stamps[t].weight * at[m] * at[n];
    }
  }
  return pairs;
}

/// The variance of a polynomial fitted to unit errors at the stamps, at the worst corner.
double corner_variance(const std::vector<WeightedStamp>& stamps, const SpatialTerms& spatial) {
  const int count = spatial.count();
  // The small diagonal makes a term that is left open show as a huge variance.
  Matrix normal = 1e-6 * Matrix::Identity(count, count);
  for (const WeightedStamp& stamp : stamps) {
    for (int m = 0; m < count; ++m) normal.col(m) += (*stamp.terms)[m] * stamp.terms->head(count);
  }
  Matrix corners(count, 4);
  for (int corner = 0; corner < 4; ++corner) {
    const std::vector<double> terms = spatial.at(corner % 2 == 0 ? spatial.x_min : spatial.x_max,
                                                 corner / 2 == 0 ? spatial.y_min : spatial.y_max);
    corners.col(corner) = Vector::Map(terms.data(), count);
  }
  return corners.cwiseProduct(solve_normal_equations(normal, corners)).colwise().sum().maxCoeff();
}

}  // namespace

Matrix fit_globally(ThreadPool& threads, const std::vector<WeightedStamp>& stamps,
                    Degrees degrees) {
  // Function k of a stamp has counts[k] terms, from starts[k] on. The target is one more function,
  // so that the last row of the matrix is the right-hand side.
  const int unknowns = stamps.front().equations->unknowns();
  std::vector<int> counts(unknowns + 1, terms_of(degrees.kernel));
  counts.front() = terms_of(degrees.flux);
  counts[unknowns - 1] = terms_of(degrees.background);
  counts.back() = 1;
  std::vector<int> starts{0};
  for (const int count : counts) starts.push_back(starts.back() + count);
  const int terms = std::ranges::max(counts);
  const int size = starts[unknowns];

  // The sum of Kronecker products, Q_t (x) p_t p_t^T, as a matrix product for each column of Q.
  const Matrix pairs = weighted_pairs(stamps, terms);
  Matrix normal = Matrix::Zero(size + 1, size);
  threads.parallel_for(unknowns, [&](std::int64_t k, int) {
    Matrix columns(unknowns + 1 - k, stamps.size());
    for (int t = 0; t < columns.cols(); ++t) {
      columns.col(t) = stamps[t].equations->products().col(k).segment(k, columns.rows());
    }
    const Matrix sums = columns * pairs;
    for (std::int64_t l = k; l <= unknowns; ++l) {
      for (int m = 0; m < counts[k]; ++m) {
        for (int n = 0; n < counts[l]; ++n) {
          normal(starts[l] + n, starts[k] + m) = sums(l - k, pair_index(m, n));
        }
      }
    }
  });

  const Matrix solution =
      solve_normal_equations(normal.topRows(size), normal.row(size).transpose());
  Matrix coefficients = Matrix::Zero(unknowns, terms);
  for (int k = 0; k < unknowns; ++k) {
    for (int m = 0; m < counts[k]; ++m) coefficients(k, m) = solution(starts[k] + m, 0);
  }
  return coefficients;
}

int bearable_degree(const std::vector<WeightedStamp>& stamps, SpatialTerms wanted,
                    Evidence needed) {
  while (wanted.degree > 0 && (std::ssize(stamps) < needed.stamps_per_term * wanted.count() ||
                               corner_variance(stamps, wanted) > needed.corner_variance)) {
    --wanted.degree;
  }
  return wanted.degree;
}

}  // namespace calotype::convolve
