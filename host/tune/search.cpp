#include "host/tune/search.hpp"

#include <Eigen/Cholesky>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <set>

namespace calotype::tune {
namespace {

/// In deviations: how much weight doubt gets against the expected time.
constexpr double optimism = 2;
/// Of one trial's logarithm of time.
constexpr double trial_noise = 0.015;
/// How slow a point is matters little past this many times the best, and would distort the model.
constexpr double worst_factor = 2.5;
/// A larger space is sampled, around the best point and everywhere.
constexpr std::size_t most_points = 3000;

/// Matern's correlation of smoothness 3/2: times have kinks where a cache or a register file fills.
double correlation(double distance, double reach) {
  const double scaled = std::numbers::sqrt3 * distance / reach;
  return (1 + scaled) * std::exp(-scaled);
}

}  // namespace

Search::Search(std::vector<Knob> knobs, const Settings& start)
    : knobs_(std::move(knobs)), start_(point_of(start)) {}

void Search::learn(const Settings& settings, double ratio) {
  measured_.push_back(point_of(settings));
  log_times_.push_back(std::log(std::min(ratio, 1e9)));
}

void Search::set_aside(const Settings& settings) { aside_.push_back(point_of(settings)); }

std::optional<Settings> Search::propose() const {
  const std::vector<Point> points = unseen_points();
  if (points.empty()) return {};
  const std::vector<double> bounds = lower_bounds(points);
  const auto best = std::ranges::min_element(bounds);
  // A model of a few points is too sure of itself to end the search.
  const bool informed = measured_.size() > 5 * knobs_.size();
  if (informed && *best > std::ranges::min(log_times_)) return {};
  return settings_of(points[best - bounds.begin()]);
}

std::size_t Search::choose(const std::vector<Settings>& pool) const {
  std::vector<Point> points(pool.size());
  std::ranges::transform(pool, points.begin(), [this](const auto& one) { return point_of(one); });
  const std::vector<double> bounds = lower_bounds(points);
  return std::ranges::min_element(bounds) - bounds.begin();
}

Search::Point Search::point_of(const Settings& settings) const {
  Point point;
  for (const Knob& knob : knobs_) {
    point.push_back(std::ranges::find(knob.allowed, settings.at(knob.name)) - knob.allowed.begin());
  }
  return point;
}

Settings Search::settings_of(const Point& point) const {
  Settings settings;
  for (std::size_t k = 0; k < knobs_.size(); ++k) {
    settings[knobs_[k].name] = knobs_[k].allowed[point[k]];
  }
  return settings;
}

/// A knob's whole range of numbers counts 1, as do any two named choices.
double Search::distance(const Point& a, const Point& b) const {
  double squares = 0;
  for (std::size_t k = 0; k < knobs_.size(); ++k) {
    if (a[k] == b[k]) continue;
    const std::vector<Setting>& allowed = knobs_[k].allowed;
    const bool ordered = std::holds_alternative<int>(allowed.front());
    const double apart = ordered ? (a[k] - b[k]) / (allowed.size() - 1.0) : 1;
    squares += apart * apart;
  }
  return std::sqrt(squares);
}

std::vector<Search::Point> Search::unseen_points() const {
  double size = 1;
  for (const Knob& knob : knobs_) size *= knob.allowed.size();
  const Point& best = measured_.empty()
                          ? start_
                          : measured_[std::ranges::min_element(log_times_) - log_times_.begin()];
  std::mt19937 random(measured_.size() + aside_.size());
  std::set<Point> points{start_};
  for (std::size_t index = 0; index < std::min<double>(size, most_points); ++index) {
    Point point = best;
    std::size_t rest = index;
    for (std::size_t k = 0; k < knobs_.size(); rest /= knobs_[k++].allowed.size()) {
      const std::size_t count = knobs_[k].allowed.size();
      if (size <= most_points) {
        point[k] = rest % count;
      } else if (index % 2 == 0 || random() % knobs_.size() < 2) {
        point[k] = random() % count;
      }
    }
    points.insert(point);
  }
  for (const auto* seen : {&measured_, &aside_}) {
    for (const Point& point : *seen) points.erase(point);
  }
  return {points.begin(), points.end()};
}

std::vector<double> Search::lower_bounds(const std::vector<Point>& points) const {
  using Eigen::MatrixXd;
  using Eigen::VectorXd;
  const auto correlations = [this](const std::vector<Point>& rows,
                                   const std::vector<Point>& columns, double reach) -> MatrixXd {
    return MatrixXd::NullaryExpr(rows.size(), columns.size(), [&](Eigen::Index i, Eigen::Index j) {
      return correlation(distance(rows[i], columns[j]), reach);
    });
  };
  const auto prior = [this](const Point& point) { return 0.3 * distance(point, start_); };

  const auto count = std::ssize(measured_);
  const double slowest = count > 0 ? std::ranges::min(log_times_) + std::log(worst_factor) : 0;
  VectorXd residuals = VectorXd::NullaryExpr(count, [&](Eigen::Index i) {
    return std::min(log_times_[i], slowest) - prior(measured_[i]);
  });
  const double level = count > 0 ? residuals.mean() : 0;
  residuals.array() -= level;
  const double variance = (residuals.squaredNorm() + 0.2 * 0.2) / (count + 1);
  const auto factor = [&](const std::vector<Point>& known, double reach) {
    MatrixXd matrix = correlations(known, known, reach);
    matrix.diagonal().array() += trial_noise * trial_noise / variance;
    return Eigen::LLT<MatrixXd>(matrix);
  };

  // The reach under which the measurements are likeliest.
  const auto surprise = [&](double reach) {
    const Eigen::LLT<MatrixXd> llt = factor(measured_, reach);
    return residuals.dot(llt.solve(residuals)) / variance +
           2 * llt.matrixLLT().diagonal().array().log().sum();
  };
  const double reach = count < 4 ? 0.8 : std::ranges::min({0.3, 0.5, 0.8, 1.3, 2.0}, {}, surprise);

  VectorXd means = VectorXd::Zero(points.size());
  if (count > 0)
    means = correlations(points, measured_, reach) * factor(measured_, reach).solve(residuals);
  // Points set aside lessen the doubt around them, and leave the expectation as it is.
  std::vector<Point> seen = measured_;
  seen.insert(seen.end(), aside_.begin(), aside_.end());
  MatrixXd explained = correlations(seen, points, reach);
  if (!seen.empty()) factor(seen, reach).matrixL().solveInPlace(explained);

  std::vector<double> bounds(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    const double doubt = std::sqrt(variance * std::max(1 - explained.col(i).squaredNorm(), 0.0));
    bounds[i] = prior(points[i]) + level + means[i] - optimism * doubt;
  }
  return bounds;
}

}  // namespace calotype::tune
