#include "host/cli/dic/measures.hpp"

#include <algorithm>
#include <cmath>

namespace calotype::cli {

FieldErrors errors_of(const DicField& field, const scenes::Motion& truth) {
  Point2 sum;
  double squares = 0;
  double valid = 0;
  std::int64_t found = 0;
  for (const DicPoint& point : field.points.span<DicPoint>()) {
    if (std::isnan(point.u)) continue;
    const Point2 wanted = truth({point.x, point.y});
    const Point2 error{point.u - wanted.x, point.v - wanted.y};
    sum = {sum.x + error.x, sum.y + error.y};
    squares += error.x * error.x + error.y * error.y;
    found += std::hypot(error.x, error.y) < 0.5 ? 1 : 0;
    ++valid;
  }
  return {.rms = std::sqrt(squares / (2 * valid)),
          .bias = std::max(std::abs(sum.x), std::abs(sum.y)) / valid,
          .points = field.points.rows(),
          .missed = field.points.rows() - found};
}

}  // namespace calotype::cli
