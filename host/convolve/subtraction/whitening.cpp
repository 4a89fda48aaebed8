#include "host/convolve/subtraction/whitening.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace calotype::convolve {
namespace {

constexpr double tolerance = 0.01;
/// Under a noiseless target, phi would undo the kernel at any price. This holds it to about 30.
constexpr double least_target_share = 1e-3;

/// Transposed, as Eigen reads rows laid end to end. filter() turns it back likewise.
Matrix taps_at(const KernelModel& kernel, double x, double y) {
  return Matrix::Map(kernel.at(x, y).data(), kernel.width, kernel.height);
}

Matrix with_unit_sum(const Matrix& taps) { return taps / taps.sum(); }

}  // namespace

Whitening::Whitening(const KernelModel& kernel, double x, double y, double target_variance,
                     double convolved_variance)
    : reach_(std::min(kernel.width - 1, KernelModel::max_side / 2)),
      cosines_(2 * reach_ + 1, 2 * reach_ + 1),
      sines_(cosines_.rows(), cosines_.cols()),
      row_weights_(Vector::Constant(reach_ + 1, 2)) {
  const int period = 2 * reach_ + 1;
  const Eigen::ArrayXd angles =
      Eigen::ArrayXd::LinSpaced(period, 0, period - 1) * (2 * std::numbers::pi / period);
  const Eigen::ArrayXd cosines = angles.cos();
  const Eigen::ArrayXd sines = angles.sin();
  for (int offset = -reach_; offset <= reach_; ++offset) {
    for (int frequency = -reach_; frequency <= reach_; ++frequency) {
      const int phase = (frequency * offset + period * reach_) % period;
      cosines_(reach_ + frequency, reach_ + offset) = cosines[phase];
      sines_(reach_ + frequency, reach_ + offset) = sines[phase];
    }
  }
  row_weights_[0] = 1;

  const Matrix taps = taps_at(kernel, x, y);
  const double matched = std::max(convolved_variance, 0.0) * std::pow(taps.sum(), 2);
  const double total = std::max(target_variance, 0.0) + matched;
  const double share = total > 0 ? std::min(matched / total, 1 - least_target_share) : 0;
  const Matrix ideal = (1 - share + share * power_spectrum(with_unit_sum(taps)).array()).rsqrt();
  const auto misses = [&](const Matrix& candidate) {
    return (response_of(candidate).array() / ideal.array() - 1).abs().maxCoeff() > tolerance;
  };

  const Matrix whole = taps_with(ideal);
  const auto cut_to = [&](int radius) {
    return with_unit_sum(
        whole.block(reach_ - radius, reach_ - radius, 2 * radius + 1, 2 * radius + 1));
  };
  int too_small = -1;
  int radius = reach_;
  while (radius - too_small > 1) {
    const int middle = (too_small + radius) / 2;
    (misses(cut_to(middle)) ? too_small : radius) = middle;
  }
  const Matrix cut = cut_to(radius);
  const Matrix axes = principal_axes(cut * cut.transpose());
  Matrix low_rank = Matrix::Zero(cut.rows(), cut.cols());
  for (int rank = 0; rank < axes.cols(); ++rank) {
    low_rank += axes.col(rank) * (axes.col(rank).transpose() * cut);
    taps_ = with_unit_sum(low_rank);
    if (!misses(taps_)) break;
  }
  response_ = response_of(taps_);
}

KernelModel Whitening::filter() const {
  const auto side = static_cast<int>(taps_.rows());
  return KernelModel::fixed(side, side, {taps_.data(), taps_.data() + taps_.size()});
}

double Whitening::matched_gain(const KernelModel& kernel, double x, double y) const {
  // By Parseval's theorem, the sum of (filter * kernel)^2 over that of kernel^2.
  const Matrix power = row_weights_.asDiagonal() * power_spectrum(taps_at(kernel, x, y));
  return power.cwiseProduct(response_.cwiseAbs2()).sum() / power.sum();
}

Matrix Whitening::power_spectrum(const Matrix& taps) const {
  const auto side = taps.rows();
  const auto cosines = cosines_.middleCols(reach_ - side / 2, side);
  const auto sines = sines_.middleCols(reach_ - side / 2, side);
  const Matrix even = cosines.bottomRows(reach_ + 1) * taps;
  const Matrix odd = sines.bottomRows(reach_ + 1) * taps;
  // The other half of the columns is the mirror image of each of these products.
  const auto across = [&](const Matrix& down, const auto& table, double sign) {
    Matrix product(reach_ + 1, 2 * reach_ + 1);
    product.rightCols(reach_ + 1).noalias() = down * table.bottomRows(reach_ + 1).transpose();
    product.leftCols(reach_) = sign * product.rightCols(reach_).rowwise().reverse();
    return product;
  };
  return (across(even, cosines, 1) - across(odd, sines, -1)).cwiseAbs2() +
         (across(odd, cosines, 1) + across(even, sines, -1)).cwiseAbs2();
}

/// The response of these filters is real and positive.
Matrix Whitening::response_of(const Matrix& even_taps) const {
  return power_spectrum(even_taps).cwiseSqrt();
}

/// The inverse transform, up to a factor.
Matrix Whitening::taps_with(const Matrix& response) const {
  const Matrix weighted = row_weights_.asDiagonal() * response;
  const Matrix even = weighted * cosines_;
  const Matrix odd = weighted * sines_;
  return cosines_.bottomRows(reach_ + 1).transpose() * even -
         sines_.bottomRows(reach_ + 1).transpose() * odd;
}

std::optional<Whitening> plan_whitening(const Region& overlap, const KernelFit& fit,
                                        const Seeing& seeing, Report& report) {
  const bool swapped = fit.convolved_science;
  Whitening whitening(fit.kernel, overlap.x + overlap.width / 2.0, overlap.y + overlap.height / 2.0,
                      swapped ? seeing.reference_variance : seeing.science_variance,
                      swapped ? seeing.science_variance : seeing.reference_variance);
  const int size = whitening.filter().width;
  report.figures.push_back({"decorrelation_size", static_cast<double>(size)});
  if (size == 1) return {};
  return whitening;
}

}  // namespace calotype::convolve
