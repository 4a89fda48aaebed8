#include "host/dic/neighbours.hpp"

#include <cmath>

#include "runtime/median.hpp"

namespace calotype::dic {

Neighbours::Neighbours(std::span<const DicPoint> points, double reach)
    : points_(points), strip_height_(std::max(reach, 1e-3)) {
  for (std::int64_t index = 0; index < std::ssize(points); ++index) {
    const DicPoint& point = points[index];
    if (std::isfinite(point.x + point.y)) entries_.push_back({strip_of(point.y), point.x, index});
  }
  std::ranges::sort(entries_);
}

double Neighbours::spacing(std::span<const DicPoint> points) {
  constexpr std::size_t samples = 101;
  std::vector<double> distances;
  for (std::size_t index = 0; index < points.size(); index += points.size() / samples + 1) {
    double least = HUGE_VAL;
    for (const DicPoint& other : points) {
      const double dx = other.x - points[index].x;
      const double dy = other.y - points[index].y;
      if (dx * dx + dy * dy > 0) least = std::min(least, dx * dx + dy * dy);
    }
    if (std::isfinite(least)) distances.push_back(std::sqrt(least));
  }
  return distances.empty() ? 0 : median(distances);
}

std::int64_t Neighbours::strip_of(double y) const {
  return std::llround(std::clamp(y / strip_height_, -1e15, 1e15));
}

}  // namespace calotype::dic
