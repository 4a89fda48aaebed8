// Virtual extensometers and strain gauges.
#include <complex>
#include <numbers>

#include "calotype/domain.hpp"
#include "calotype/strain.hpp"

#include "cuda/dic/strain_fit.hpp"
#include "host/dic/neighbours.hpp"
#include "runtime/fail.hpp"

namespace calotype {
namespace {

using namespace dic;

/// Where a place has gone: the valid points' own maps, weighted by their nearness. At a point it is
/// that point's displacement.
Point2 moved_place(const DicField& field, Point2 place, double spacing) {
  const auto points = field.points.span<const DicPoint>();
  const auto status = field.status.span<const std::uint8_t>();
  const auto slope = [](float value) { return is_number(value) ? value : 0; };
  Point2 sum;
  double total = 0;
  for (std::size_t index = 0; index < points.size(); ++index) {
    const DicPoint& point = points[index];
    const double dx = place.x - point.x;
    const double dy = place.y - point.y;
    const double distance = std::sqrt(dx * dx + dy * dy);
    if (!(distance <= 1.5 * spacing) || !is_valid(point, static_cast<DicStatus>(status[index])))
      continue;
    const double weight = 1 / (std::pow(distance, 4) + 1e-12);
    sum.x += weight * (point.u + slope(point.ux) * dx + slope(point.uy) * dy);
    sum.y += weight * (point.v + slope(point.vx) * dx + slope(point.vy) * dy);
    total += weight;
  }
  return {place.x + sum.x / total, place.y + sum.y / total};
}

}  // namespace

Extension extension_of(const DicField& field, const Gauge& ends) {
  const double before = std::hypot(ends.x1 - ends.x0, ends.y1 - ends.y0);
  if (!(before > 0)) fail(Error::Kind::invalid_option, "an extensometer's ends must differ");
  // A list may be only the two ends, whose spacing says nothing of how far a map holds.
  constexpr double most_listed_spacing = 16;
  const double spacing =
      field.grid
          ? field.grid->step
          : std::min(Neighbours::spacing(field.points.span<const DicPoint>()), most_listed_spacing);
  const Point2 first = moved_place(field, {ends.x0, ends.y0}, spacing);
  const Point2 second = moved_place(field, {ends.x1, ends.y1}, spacing);
  const double length = std::hypot(second.x - first.x, second.y - first.y);
  return {length, length - before, length / before - 1};
}

StrainPoint mean_strain(const StrainField& field, const Gauge& corners) {
  constexpr double degree = std::numbers::pi / 180;
  const auto [left, right] = std::minmax(corners.x0, corners.x1);
  const auto [top, bottom] = std::minmax(corners.y0, corners.y1);
  std::array<double, 3> sums{};
  std::complex<double> turn;
  double count = 0;
  for (const StrainPoint& point : field.points.span<const StrainPoint>()) {
    if (point.x < left || point.x > right || point.y < top || point.y > bottom ||
        !is_number(point.exx))
      continue;
    sums = {sums[0] + point.exx, sums[1] + point.eyy, sums[2] + point.exy};
    turn += std::polar(1.0, point.rotation * degree);
    ++count;
  }
  StrainPoint mean = no_strain((left + right) / 2, (top + bottom) / 2);
  if (count == 0) return mean;
  mean.exx = sums[0] / count;
  mean.eyy = sums[1] / count;
  mean.exy = sums[2] / count;
  mean.rotation = std::arg(turn) / degree;
  add_principal_values(mean);
  return mean;
}

}  // namespace calotype
