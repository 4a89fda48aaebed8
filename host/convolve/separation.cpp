#include "host/convolve/separation.hpp"

#include <Eigen/QR>
#include <Eigen/SVD>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "generators/convolve/variants.hpp"

namespace calotype::convolve {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// What may be left out, relative to the sum of |K|. Rounding in float does about as much.
struct Tolerance {
  double noise;  ///< On the root of its sum of squares, which noise meets.
  double sky;    ///< On a bound on its sum, which a flat sky meets.
};
constexpr Tolerance image_tolerance{5e-8, 2e-6};
/// Looser, since no variance is near zero by chance, as a pixel of an image can be.
constexpr Tolerance variance_tolerance{2.5e-7, 3e-6};

/// Taps in raster order, as a column for each row of the kernel.
auto by_rows(const VectorXd& taps, const KernelField& field) {
  return taps.reshaped(field.width, field.height);
}

/// For each d, the coefficient of T_d(t) in kernel(u, v + reach t).
std::vector<Polynomials> chebyshev_series(const Polynomials& kernel, double reach) {
  const int degree = kernel.degree;
  std::vector<Polynomials> series(degree + 1, Polynomials::zeros(kernel.count(), degree));
  // (power of v, d) in (v + reach t)^q, by t T_d = (T_(d+1) + T_|d-1|) / 2.
  MatrixXd power = MatrixXd::Zero(degree + 2, degree + 2);
  power(0, 0) = 1;
  for (int q = 0; q <= degree; ++q) {
    MatrixXd next = MatrixXd::Zero(degree + 2, degree + 2);
    for (int s = 0; s <= q; ++s) {
      for (int d = 0; s + d <= q; ++d) {
        for (int p = 0; p + q <= degree && power(s, d) != 0; ++p) {
          series[d].terms.col(Polynomials::column(p, s)) +=
              power(s, d) * kernel.terms.col(Polynomials::column(p, q));
        }
        next(s + 1, d) += power(s, d);
        next(s, d + 1) += power(s, d) * reach / 2;
        next(s, std::abs(d - 1)) += power(s, d) * reach / 2;
      }
    }
    power = next;
  }
  return series;
}

/// The directions of the columns of `vectors`, strongest first.
struct Directions {
  explicit Directions(const MatrixXd& vectors) {
    const Index size = vectors.rows();
    if (size == 0) return;
    MatrixXd tall = MatrixXd::Zero(std::max(size, vectors.cols()), size);
    tall.topRows(vectors.cols()) = vectors.transpose();
    const MatrixXd triangle =
        tall.householderQr().matrixQR().topRows(size).triangularView<Eigen::Upper>();
    const Eigen::JacobiSVD<MatrixXd, Eigen::NoQRPreconditioner> svd(triangle, Eigen::ComputeFullV);
    axes = svd.matrixV();
    strengths = svd.singularValues();
  }

  MatrixXd axes;
  VectorXd strengths;
};

/// Orthonormal rows that span the even or the odd filters of 2 half + 1 taps.
MatrixXd filters_of_parity(int half, int parity) {
  MatrixXd filters = MatrixXd::Zero(half + 1, 2 * half + 1);
  for (int distance = 1; distance <= half; ++distance) {
    filters(distance, half + distance) = 1 / std::numbers::sqrt2;
    filters(distance, half - distance) = parity / std::numbers::sqrt2;
  }
  filters(0, half) = 1;
  return filters.bottomRows(parity > 0 ? half + 1 : half);
}

class Separator {
 public:
  Separator(const KernelField& field, const Polynomials& kernel, const Separation::Shape& shape,
            const Tolerance& tolerance)
      : field_(field),
        tolerance_(tolerance),
        shape_(shape),
        half_(field.width / 2),
        series_(chebyshev_series(kernel, (shape.span - 1) / 2.0 * field.scale)),
        rows_(field.width, field.height * std::ssize(field.samples)) {
    for (const auto [u, v] : field.samples) {
      const VectorXd taps = kernel.at(u, v);
      sizes_.push_back(std::max(taps.lpNorm<1>(), std::numeric_limits<double>::min()));
      rows_.middleCols((std::ssize(sizes_) - 1) * field.height, field.height) =
          by_rows(taps, field) / sizes_.back();
    }
    for (const Polynomials& polynomials : series_) {
      MatrixXd& term = terms_.emplace_back(polynomials.count(), std::ssize(sizes_));
      for (Index sample = 0; sample < term.cols(); ++sample) {
        term.col(sample) =
            polynomials.at(field.samples[sample].u, field.samples[sample].v) / sizes_[sample];
      }
    }
  }

  bool is_steady() const {
    for (int sample = 0; sample < std::ssize(sizes_); ++sample) {
      double change = 0;
      for (int d = 1; d < std::ssize(series_); ++d) change += terms_[d].col(sample).lpNorm<1>();
      if (change > 0.75) return false;
    }
    return true;
  }

  /// `outward` above 0 turns the filters so that the faint rows of the kernel need only the first.
  Separation separate(double outward) const {
    const MatrixXd even = filters(1, outward);
    const MatrixXd odd = filters(-1, outward);
    MatrixXd all(even.rows() + odd.rows(), 2 * half_ + 1);
    all << even, odd;
    return list(all, even.rows(), needed_weights(all.leftCols(field_.width)));
  }

 private:
  using Flags = Eigen::Array<bool, Eigen::Dynamic, Eigen::Dynamic>;

  MatrixXd filters(int parity, double outward) const {
    MatrixXd space = filters_of_parity(half_, parity);
    if (space.rows() == 0) return space;
    const Directions main(space.leftCols(field_.width) * rows_);
    space = main.axes.transpose() * space;
    const double faintest = tolerance_.noise / 3 * std::sqrt(std::ssize(sizes_));
    const Index rank = (main.strengths.array() > faintest).count();
    if (outward == 0 || rank == 0) return space;

    const VectorXd row_sizes =
        rows_.colwise().norm().reshaped(field_.height, std::ssize(sizes_)).rowwise().maxCoeff();
    const VectorXd stress = row_sizes.array().max(tolerance_.noise).pow(-outward);
    const Directions turned(space.topLeftCorner(rank, field_.width) * rows_ *
                            stress.replicate(std::ssize(sizes_), 1).asDiagonal());
    space.topRows(rank) = turned.axes.transpose() * space.topRows(rank);
    return space;
  }

  /// (filter, d * height + j): drops the smallest weights until a tolerance is spent.
  Flags needed_weights(const MatrixXd& filters) const {
    MatrixXd bounds = MatrixXd::Zero(filters.rows(), field_.height * std::ssize(series_));
    for (int d = 0; d < std::ssize(series_); ++d) {
      auto own = bounds.middleCols(Index{d} * field_.height, field_.height);
      const MatrixXd weights =
          filters * MatrixXd::Map(terms_[d].data(), field_.width, rows_.cols());
      for (Index first = 0; first < weights.cols(); first += field_.height) {
        own = own.cwiseMax(weights.middleCols(first, field_.height).cwiseAbs());
      }
    }
    // Round-off is most of them, and needs no sorting.
    std::vector<std::pair<double, Index>> order;
    for (Index n = 0; n < bounds.size(); ++n) {
      if (bounds(n) <= tolerance_.noise) order.emplace_back(bounds(n), n);
    }
    const auto rest = std::ranges::partition(
        order, [&](const auto& entry) { return entry.first < 1e-5 * tolerance_.noise; });
    std::ranges::sort(rest);
    const VectorXd sums = filters.rowwise().sum().cwiseAbs();
    Flags needed = Flags::Constant(bounds.rows(), bounds.cols(), true);
    double noise = 0;
    double sky = 0;
    for (const auto& [bound, n] : order) {
      noise += bound * bound;
      sky += bound * sums(n % bounds.rows());
      if (noise > tolerance_.noise * tolerance_.noise || sky > tolerance_.sky) break;
      needed(n) = false;
    }
    return needed;
  }

  Separation list(const MatrixXd& all, Index evens, const Flags& needed) const {
    Separation result;
    // Whole groups of each parity. The filters that fill them up are zero.
    std::vector<Index> used;
    for (const auto& [begin, end] : {std::pair<Index, Index>(0, evens), {evens, all.rows()}}) {
      for (Index r = begin; r < end; ++r) {
        if (needed.row(r).any() || r == 0) used.push_back(r);
      }
      result.parities.resize((used.size() + filter_group - 1) / filter_group, begin == 0 ? 1 : -1);
      used.resize(result.parities.size() * filter_group, -1);
    }
    result.filters = Eigen::MatrixXf::Zero(std::ssize(used), half_ + 1);
    for (Index f = 0; f < std::ssize(used); ++f) {
      if (used[f] >= 0) result.filters.row(f) = all.row(used[f]).tail(half_ + 1).cast<float>();
    }
    result.filters.col(0) /= 2;

    std::vector<Eigen::RowVectorXd> weights;
    for (int d = 0; d < std::ssize(series_); ++d) {
      if (d > 0 && !needed.rightCols(needed.cols() - Index{d} * field_.height).any()) break;
      result.starts.push_back(static_cast<int>(result.runs.size() / 2));
      // The last filters have the smallest weights, and so are added first.
      for (int f = static_cast<int>(used.size()) - 1; f >= 0; --f) {
        if (used[f] < 0) continue;
        const auto filter = all.row(used[f]).head(field_.width);
        for (int j = 0; j < field_.height; ++j) {
          if (!needed(used[f], d * field_.height + j)) continue;
          const int top = std::min(j, std::max(field_.height - shape_.run, 0));
          result.runs.insert(result.runs.end(), {f, top});
          for (int row = top; row < top + shape_.run; ++row) {
            auto& weight = weights.emplace_back(Eigen::RowVectorXd::Zero(series_[d].terms.cols()));
            if (row < j || row >= field_.height) continue;
            weight = filter * series_[d].terms.middleRows(Index{row} * field_.width, field_.width);
          }
          j = top + shape_.run - 1;
        }
      }
    }
    result.starts.push_back(static_cast<int>(result.runs.size() / 2));
    result.weights = Polynomials::zeros(std::ssize(weights), series_.front().degree);
    for (Index n = 0; n < std::ssize(weights); ++n) result.weights.terms.row(n) = weights[n];
    return result;
  }

  const KernelField& field_;
  Tolerance tolerance_;
  Separation::Shape shape_;
  int half_;
  std::vector<Polynomials> series_;
  std::vector<MatrixXd> terms_;  ///< Each of those, with a column of taps for each sample.
  MatrixXd rows_;                ///< Each row of the kernel at each sample, as a column.
  std::vector<double> sizes_;    ///< The sum of |K| at each sample.
};

}  // namespace

double Separation::cost(const Shape& shape) const {
  const double along = static_cast<double>(filters.size()) * (filter_group + 1) / filter_group;
  return along + static_cast<double>(weights.count()) * (1 + (weights.degree + 1.0) / shape.span);
}

double least_separation_cost(const KernelField& field) {
  const VectorXd taps = field.taps.at(field.samples.front().u, field.samples.front().v);
  Eigen::ColPivHouseholderQR<MatrixXd> factors(by_rows(taps, field));
  const auto rank = static_cast<int>(factors.setThreshold(1e-5).rank());
  // Whole groups of filters, of which the first has a weight in each row, and the others in some.
  const int groups = std::max((rank + filter_group - 1) / filter_group, 1);
  return (groups * (filter_group + 1) * (field.width + 1) + (rank + 1) * field.height) / 2.0;
}

std::optional<Separation> separate(const KernelField& field, bool squared,
                                   const Separation::Shape& shape) {
  const Separator separator(field, squared ? field.taps.squared() : field.taps, shape,
                            squared ? variance_tolerance : image_tolerance);
  if (field.support.empty() || !separator.is_steady()) return {};
  Separation plain = separator.separate(0);
  Separation nested = separator.separate(squared ? 1.5 : 3);
  // The plain one rounds less, so the other must earn its place.
  return std::move(nested.cost(shape) < 0.95 * plain.cost(shape) ? nested : plain);
}

}  // namespace calotype::convolve
