#include "host/scenes/shapes.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "host/scenes/random.hpp"

namespace calotype::scenes {
namespace {

/// Along the normal a pixel's area is spread as the sum of two uniform variables.
double half_plane_coverage(double distance, double normal) {
  const double wide = std::max(std::abs(std::cos(normal)), std::abs(std::sin(normal)));
  const double narrow = std::min(std::abs(std::cos(normal)), std::abs(std::sin(normal)));
  const double to_corner = (wide + narrow) / 2 - std::abs(distance);
  if (to_corner <= 0) return distance > 0 ? 1 : 0;
  if (to_corner >= narrow) return 0.5 + distance / wide;
  const double corner = to_corner * to_corner / (2 * wide * narrow);
  return distance > 0 ? 1 - corner : corner;
}

/// The signed area of a disc at the origin within the rectangle from (0, 0) to (x, y).
double disc_area_to(double x, double y, double radius) {
  const double width = std::min(std::abs(x), radius);
  const double height = std::min(std::abs(y), radius);
  const auto under_arc = [radius](double t) {
    return (t * std::sqrt(radius * radius - t * t) + radius * radius * std::asin(t / radius)) / 2;
  };
  const double flat = std::min(width, std::sqrt(radius * radius - height * height));
  return std::copysign(flat * height + under_arc(width) - under_arc(flat), x * y);
}

double fraction(double value) { return value - std::floor(value); }

}  // namespace

double signed_distance(const Shape& shape, double x, double y) {
  if (const auto* disc = std::get_if<Disc>(&shape)) {
    return disc->radius - std::hypot(x - disc->x, y - disc->y);
  }
  const auto& plane = std::get<HalfPlane>(shape);
  return (x - plane.x) * std::cos(plane.normal) + (y - plane.y) * std::sin(plane.normal);
}

double tangent_angle(const Shape& shape, double x, double y) {
  const auto* disc = std::get_if<Disc>(&shape);
  const double normal =
      disc != nullptr ? std::atan2(disc->y - y, disc->x - x) : std::get<HalfPlane>(shape).normal;
  return std::remainder(normal - std::numbers::pi / 2, 2 * std::numbers::pi);
}

double coverage(const Shape& shape, double x, double y) {
  const double distance = signed_distance(shape, x, y);
  if (std::abs(distance) > 1) return distance > 0 ? 1 : 0;
  const auto* disc = std::get_if<Disc>(&shape);
  if (disc == nullptr) return half_plane_coverage(distance, std::get<HalfPlane>(shape).normal);
  const auto area_to = [&](double dx, double dy) {
    return disc_area_to(x - disc->x + dx, y - disc->y + dy, disc->radius);
  };
  return area_to(0.5, 0.5) - area_to(-0.5, 0.5) - area_to(0.5, -0.5) + area_to(-0.5, -0.5);
}

Array render(const std::vector<Shape>& shapes, std::int64_t width, std::int64_t height,
             const Rendering& rendering) {
  Array image(DType::u8, {height, width});
  auto* pixel = image.pointer<std::uint8_t>();
  Random random(rendering.seed);
  for (std::int64_t y = 0; y < height; ++y) {
    for (std::int64_t x = 0; x < width; ++x) {
      double level = rendering.background + rendering.slope_x * (x - (width - 1) / 2.0) +
                     rendering.slope_y * (y - (height - 1) / 2.0);
      for (const Shape& shape : shapes) level += rendering.contrast * coverage(shape, x, y);
      if (rendering.noise > 0) level += rendering.noise * random.normal();
      *pixel++ = static_cast<std::uint8_t>(std::clamp(std::round(level), 0.0, 255.0));
    }
  }
  return image;
}

HalfPlane accuracy_line(int k) {
  const Disc centre = accuracy_disc(k, 0);
  return {centre.x, centre.y, (15 * k + 2.5 * (k % 3)) * std::numbers::pi / 180};
}

Disc accuracy_disc(int k, double radius) {
  return {63.5 + fraction(0.381966 * k), 63.5 + fraction(0.618034 * k + 0.25), radius};
}

}  // namespace calotype::scenes
