#include "host/edges/filters.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>

#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "cuda/edges/band_layout.hpp"
#include "cuda/edges/geometry.hpp"
#include "generators/common/layout.hpp"
#include "host/common/planes.hpp"

namespace calotype::edges {
namespace {

/// A row for each tap, a column for each order.
using Bank = Eigen::MatrixXd;

/// In sigmas. Beyond it the Gaussian is under 4e-5 of its peak.
constexpr double reach = 4.5;

/// The weights of the pixel at distance t from the node: the derivatives of a Gaussian, mirrored.
std::array<double, derivative_orders> gaussian_weights(double t, double sigma) {
  const double u = t / sigma;
  const double g = std::exp(-u * u / 2) / (sigma * std::sqrt(2 * std::numbers::pi));
  return {g, g * u / sigma, g * (u * u - 1) / std::pow(sigma, 2),
          g * u * (u * u - 3) / std::pow(sigma, 3),
          g * (u * u * (u * u - 6) + 3) / std::pow(sigma, 4)};
}

Eigen::VectorXd distances(int count, double first) {
  return Eigen::VectorXd::LinSpaced(count, first, first + count - 1);
}

Bank sampled(const Eigen::VectorXd& t, double sigma, double radius) {
  Bank bank = Bank::Zero(t.size(), derivative_orders);
  for (Eigen::Index k = 0; k < t.size(); ++k) {
    if (std::abs(t[k]) > radius) continue;
    bank.row(k) = Eigen::RowVectorXd::Map(gaussian_weights(t[k], sigma).data(), derivative_orders);
  }
  return bank;
}

/// Makes each filter exact on a constant and on a ramp, by mixing in orders 0 and 1.
void fix_moments(Bank& bank, const Eigen::VectorXd& t) {
  bank.col(0) /= bank.col(0).sum();
  bank.col(1) -= bank.col(1).sum() * bank.col(0);
  bank.col(1) /= t.dot(bank.col(1));
  bank.col(0) -= t.dot(bank.col(0)) * bank.col(1);
  for (int order = 2; order < derivative_orders; ++order) {
    bank.col(order) -= bank.col(order).sum() * bank.col(0) + t.dot(bank.col(order)) * bank.col(1);
  }
}

/// Each column's response to a step from -1 to 1, which treats left and right alike.
Eigen::MatrixXd step_responses(const Eigen::MatrixXd& filters) {
  Eigen::MatrixXd responses(filters.rows() + 1, filters.cols());
  responses.row(0) = filters.colwise().sum();
  for (Eigen::Index k = 0; k < filters.rows(); ++k) {
    responses.row(k + 1) = responses.row(k) - 2 * filters.row(k);
  }
  return responses;
}

struct Fit {
  Filters filters;
  double error = 0;  ///< The worst relative error of any phase and any order up to the third.
};

/// Smoothing that leaves `rest` of the blur to the window, whose taps are then fitted by least
/// squares, so that they also make up for the cut tails and the aliasing of both. The fit is to the
/// responses to a step, since images are made of steps and not of impulses.
Fit fit_window(double sigma, int grid, int window, double rest) {
  Fit fit;
  fit.filters.window = window;
  const double blur = std::sqrt(sigma * sigma - rest * rest);
  const int radius = round_up(2 * static_cast<int>(4.2 * blur) + 2, layout::step) / 2 - 1;
  Eigen::VectorXd smoothing = sampled(distances(2 * radius + 1, -radius), blur, radius).col(0);
  smoothing /= smoothing.sum();
  fit.filters.smoothing.assign(smoothing.begin(), smoothing.end());
  fit.filters.smoothing.push_back(0);

  for (int phase = 0; phase < grid; ++phase) {
    const int length = phase == 0 ? window - 1 : window;  // Symmetric about the node.
    const double first = -window_lead(window) - static_cast<double>(phase) / grid;
    Eigen::MatrixXd convolution = Eigen::MatrixXd::Zero(length + 2 * radius, length);
    for (int k = 0; k < length; ++k) convolution.col(k).segment(k, smoothing.size()) = smoothing;
    convolution = step_responses(convolution);
    const Eigen::VectorXd t = distances(length + 2 * radius, first - radius);
    Bank wanted = sampled(t, sigma, 2 * reach * sigma);
    fix_moments(wanted, t);
    wanted = step_responses(wanted);
    // The ridge term stands for the rounding of the smoothed image, which large taps would amplify.
    Eigen::MatrixXd normal = convolution.transpose().lazyProduct(convolution);
    normal.diagonal().array() += 1e-11;
    Bank bank = normal.ldlt().solve(convolution.transpose().lazyProduct(wanted).eval());
    fix_moments(bank, distances(length, first));
    for (int order = 1; order <= 3; ++order) {
      const double error = (convolution.lazyProduct(bank.col(order)) - wanted.col(order)).norm();
      fit.error = std::max(fit.error, error / wanted.col(order).norm());
    }
    bank.conservativeResizeLike(Bank::Zero(window, derivative_orders));
    fit.filters.taps.insert(fit.filters.taps.end(), bank.data(), bank.data() + bank.size());
  }
  return fit;
}

Filters fitted_filters(double sigma, int grid) {
  // The window keeps a fixed part of a large sigma: differences of a very smooth image over a few
  // pixels would be mostly rounding.
  const double typical_rest = std::max(0.9, sigma / 6);
  const int window = round_up(static_cast<int>(std::ceil(8.8 * typical_rest)), layout::step);
  Fit best{{}, std::numeric_limits<double>::infinity()};
  for (const double factor : {0.8, 0.9, 1.0, 1.1}) {
    if (factor * typical_rest >= sigma) break;
    Fit fit = fit_window(sigma, grid, window, factor * typical_rest);
    if (fit.error < best.error) best = std::move(fit);
  }
  return best.filters;
}

Filters direct_filters(double sigma, int grid) {
  Filters filters{{}, compact_window, {}};
  for (int phase = 0; phase < grid; ++phase) {
    const Eigen::VectorXd t =
        distances(compact_window, -window_lead(compact_window) - static_cast<double>(phase) / grid);
    Bank bank = sampled(t, sigma, reach * sigma);
    fix_moments(bank, t);
    filters.taps.insert(filters.taps.end(), bank.data(), bank.data() + bank.size());
  }
  return filters;
}

}  // namespace

double Filters::rounding_noise(DType real) const {
  const double gain = Eigen::VectorXd::Map(&taps[window], window).norm();
  return 4 * gain *
         (real == DType::f32 ? std::numeric_limits<float>::epsilon()
                             : std::numeric_limits<double>::epsilon());
}

Filters standard_filters(double sigma, int grid) {
  const bool window_suffices = 2 * reach * sigma < compact_window;
  Filters filters = window_suffices ? direct_filters(sigma, grid) : fitted_filters(sigma, grid);
  const std::vector<double> phases = filters.taps;
  for (int across = 1; across < grid; ++across) {
    filters.taps.insert(filters.taps.end(), phases.begin(), phases.end());
  }
  return filters;
}

Filters toed_filters(double sigma) {
  const int radius = static_cast<int>(std::ceil(4 * sigma)) + 1;
  Filters filters{{}, static_cast<int>(round_up(2 * radius + 2, layout::step)), {}};
  const Eigen::VectorXd pixels = distances(filters.window, -window_lead(filters.window));
  for (int across = 0; across < 2; ++across) {
    for (int along = 0; along < 2; ++along) {
      const int kept = along == 0 && across == 0 ? radius - 1 : radius;
      const Bank bank = (pixels.array().abs() <= kept).cast<double>().matrix().asDiagonal() *
                        sampled(pixels.array() - along / 2.0, sigma, filters.window);
      filters.taps.insert(filters.taps.end(), bank.data(), bank.data() + bank.size());
    }
  }
  return filters;
}

}  // namespace calotype::edges
