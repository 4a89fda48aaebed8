// Virtual extensometers and strain gauges.
#include <complex>
#include <numbers>

#include "calotype/domain.hpp"
#include "calotype/strain.hpp"

#include "cuda/dic/strain_fit.hpp"
#include "host/dic/field_check.hpp"
#include "host/dic/neighbours.hpp"
#include "runtime/fail.hpp"

namespace calotype {
namespace {

using namespace dic;

/// Where a place has gone: the displacements of the valid points near it, weighted by their
/// nearness and carried to it along the plane through them. At a point it is that point's
/// displacement.
Point2 moved_place(const DicField& field, Point2 place, double spacing) {
  const auto points = field.points.span<const DicPoint>();
  const auto status = field.status.span<const std::uint8_t>();
  WindowSums window{};
  // Of the weights, and of the weighted dx, dy, u and v.
  std::array<double, 5> near{};
  for (std::size_t index = 0; index < points.size(); ++index) {
    const DicPoint& point = points[index];
    const double dx = point.x - place.x;
    const double dy = point.y - place.y;
    const double square = dx * dx + dy * dy;
    if (!(square <= 6.25 * spacing * spacing) ||
        !is_valid(point, static_cast<DicStatus>(status[index])))
      continue;
    window.add(dx, dy, point.u, point.v);
    if (square > 2.25 * spacing * spacing) continue;
    const std::array<double, 5> terms{1, dx, dy, point.u, point.v};
    for (int k = 0; k < 5; ++k) near[k] += terms[k] / (square * square + 1e-12);
  }
  const Point2 off{near[1] / near[0], near[2] / near[0]};
  const Point2 moved{place.x + near[3] / near[0], place.y + near[4] / near[0]};
  if (std::hypot(off.x, off.y) < 1e-3) return moved;
  double slopes[2][2];
  if (!fit_slopes(window, 3, slopes)) return {NAN, NAN};
  return {moved.x - slopes[0][0] * off.x - slopes[0][1] * off.y,
          moved.y - slopes[1][0] * off.x - slopes[1][1] * off.y};
}

}  // namespace

Extension extension_of(const DicField& field, const Gauge& ends) {
  require_field(field);
  const double before = std::hypot(ends.x1 - ends.x0, ends.y1 - ends.y0);
  if (!(before > 0))
    fail(Error::Kind::invalid_option, "an extensometer's ends must be numbers, and differ");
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
  if (field.points.rank() != 2 || field.points.columns() * sizeof(float) != sizeof(StrainPoint)) {
    fail(Error::Kind::invalid_input, "a strain field needs n x 9 points, not {}",
         field.points.shape().text());
  }
  if (std::isnan(corners.x0) || std::isnan(corners.y0) || std::isnan(corners.x1) ||
      std::isnan(corners.y1)) {
    fail(Error::Kind::invalid_option, "a gauge's corners must be numbers");
  }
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
