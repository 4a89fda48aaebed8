// Choosing what to try next, by a model of what has been measured.
#pragma once

#include <optional>
#include <vector>

#include "generators/schedule/schedule.hpp"

namespace calotype::tune {

/// A Gaussian process over the logarithm of a kernel's time. It proposes the point whose lower
/// confidence bound is least: one that is likely to be fast, or that it knows little about.
class Search {
 public:
  /// Until it learns better, it expects times to grow with the distance from `start`.
  Search(std::vector<Knob> knobs, const Settings& start);

  /// `ratio` is the time in any fixed unit; infinity for a candidate that was wrong or crashed.
  void learn(const Settings& settings, double ratio);
  /// A point that gives no time, or none yet. Proposals keep away from it.
  void set_aside(const Settings& settings);

  /// The most promising point not yet seen. Nothing if none could beat the best so far.
  std::optional<Settings> propose() const;
  /// The index of the most promising of these.
  std::size_t choose(const std::vector<Settings>& pool) const;

 private:
  /// For each knob, an index into its allowed values.
  using Point = std::vector<int>;

  Point point_of(const Settings& settings) const;
  Settings settings_of(const Point& point) const;
  double distance(const Point& a, const Point& b) const;
  std::vector<Point> unseen_points() const;
  std::vector<double> lower_bounds(const std::vector<Point>& points) const;

  std::vector<Knob> knobs_;
  Point start_;
  std::vector<Point> measured_;
  std::vector<double> log_times_;
  std::vector<Point> aside_;
};

}  // namespace calotype::tune
