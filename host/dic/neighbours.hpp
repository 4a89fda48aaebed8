#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "calotype/dic.hpp"

namespace calotype::dic {

/// Finds the points of a list that lie near a place.
class Neighbours {
 public:
  /// Searches are quickest out to about `reach`.
  Neighbours(std::span<const DicPoint> points, double reach);

  /// The median distance from a point to its nearest other one, or 0 if there is none.
  static double spacing(std::span<const DicPoint> points);

  /// Calls visit(index) for those within `reach` along both axes.
  template <class Visit>
  void each_near(double x, double y, double reach, const Visit& visit) const {
    for (std::int64_t strip = strip_of(y - reach); strip <= strip_of(y + reach); ++strip) {
      auto entry = std::ranges::lower_bound(entries_, Entry{strip, x - reach, 0});
      for (; entry != entries_.end() && entry->strip == strip && entry->x <= x + reach; ++entry) {
        if (std::abs(points_[entry->index].y - y) <= reach) visit(entry->index);
      }
    }
  }

 private:
  struct Entry {
    std::int64_t strip;
    double x;
    std::int64_t index;

    auto operator<=>(const Entry&) const = default;
  };

  std::int64_t strip_of(double y) const;

  std::span<const DicPoint> points_;
  double strip_height_;
  std::vector<Entry> entries_;
};

}  // namespace calotype::dic
