#include "host/io/fits/wcs.hpp"

#include <fmt/core.h>

#include <cmath>

namespace calotype::io::fits {
namespace {

Point turned(Point point, double angle) {
  return {point.x * std::cos(angle) - point.y * std::sin(angle),
          point.x * std::sin(angle) + point.y * std::cos(angle)};
}

Point times(const Wcs::Matrix& m, Point point) {
  return {m[0][0] * point.x + m[0][1] * point.y, m[1][0] * point.x + m[1][1] * point.y};
}

/// A direction, seen from the reference point. Its length is free.
struct Ray {
  double ahead;
  double east;
  double north;
};

/// Calabretta and Greisen (2002), section 5.1. NaN where there is no sky.
Ray deproject(const std::string& projection, Point slant, Point offset) {
  const auto [x, y] = offset;
  const double square = x * x + y * y;
  if (projection == "TAN") return {1, x, y};
  if (projection == "SIN" || projection == "NCP") {
    const double a = 1 + slant.x * slant.x + slant.y * slant.y;
    const double b = 1 + x * slant.x + y * slant.y;
    const double drop = square / (b + std::sqrt(b * b - a * square));
    return {1 - drop, x - slant.x * drop, y - slant.y * drop};
  }
  if (projection == "STG") return {1 - square / 4, x, y};
  if (projection == "ZEA") return {(1 - square / 2) / std::sqrt(1 - square / 4), x, y};
  const double radius = std::sqrt(square);
  if (projection != "ARC" || radius > std::numbers::pi) return {NAN, NAN, NAN};
  return {radius > 0 ? radius / std::tan(radius) : 1, x, y};
}

}  // namespace

std::optional<Wcs> Wcs::of(const Header& header) {
  const auto number = [&](const std::string& keyword, double fallback = 0) {
    return header.number(keyword).value_or(fallback);
  };
  const std::string type = header.text("CTYPE1").value_or("");
  const bool has_matrix = header.has("CD1_1") || header.has("CD1_2");
  if (!matches(type, "RA-* GLON* ELON*") ||
      !(has_matrix || header.has("CDELT1") || header.has("PC1_1"))) {
    return {};
  }
  Wcs wcs;
  wcs.has_position_ = header.has("CRVAL1");
  wcs.is_equatorial_ = type.starts_with("RA");
  wcs.pixel_ = {number("CRPIX1") - 1, number("CRPIX2") - 1};
  wcs.sky_ = {number("CRVAL1") * radians_per_degree, number("CRVAL2") * radians_per_degree};
  if (type.size() >= 8) wcs.projection_ = type.substr(5, 3);
  wcs.slant_ = wcs.projection_ == "NCP" ? Point{0, 1 / std::tan(wcs.sky_.y)}
                                        : Point{number("PV2_1"), number("PV2_2")};
  const double turn = number("CROTA2") * radians_per_degree;
  const double rotation[2][2]{{std::cos(turn), -std::sin(turn)}, {std::sin(turn), std::cos(turn)}};
  for (const int i : {0, 1}) {
    for (const int j : {0, 1}) {
      const auto scale = [&](int axis) { return number(fmt::format("CDELT{}", axis + 1), 1); };
      const std::string place = fmt::format("{}_{}", i + 1, j + 1);
      wcs.matrix_[i][j] =
          radians_per_degree * (has_matrix  ? number("CD" + place)
                                : turn != 0 ? rotation[i][j] * scale(j)
                                            : scale(i) * number("PC" + place, i == j ? 1 : 0));
    }
  }
  return wcs.determinant() != 0 ? std::optional(wcs) : std::nullopt;
}

Wcs::Matrix Wcs::inverse() const {
  const Matrix& m = matrix_;
  const double scale = 1 / determinant();
  return {{{scale * m[1][1], -scale * m[0][1]}, {-scale * m[1][0], scale * m[0][0]}}};
}

std::optional<Point> Wcs::sky_of(Point pixel) const {
  const Ray ray = deproject(projection_, slant_, offset_of(pixel));
  if (!has_position_ || !std::isfinite(ray.ahead)) return {};
  const Point level = turned({ray.ahead, ray.north}, sky_.y);
  const double longitude = (sky_.x + std::atan2(ray.east, level.x)) / radians_per_degree;
  return Point{longitude - 360 * std::floor(longitude / 360),
               std::atan2(level.y, std::hypot(level.x, ray.east)) / radians_per_degree};
}

Point Wcs::pixel_in(const Wcs& other, Point pixel) const {
  const auto [east, north] = offset_of(pixel);
  // Turn the ray (1, east, north) down to the equator, along it, and up to the other's centre.
  const Point level = turned({1, north}, sky_.y);
  const Point along = turned({level.x, east}, sky_.x - other.sky_.x);
  const Point raised = turned({along.x, level.y}, -other.sky_.y);
  const double depth = raised.x > 0 ? raised.x : NAN;
  const Point step = times(other.inverse(), {along.y / depth, raised.y / depth});
  return {other.pixel_.x + step.x, other.pixel_.y + step.y};
}

Point Wcs::offset_of(Point pixel) const {
  return times(matrix_, {pixel.x - pixel_.x, pixel.y - pixel_.y});
}

double Wcs::determinant() const {
  return matrix_[0][0] * matrix_[1][1] - matrix_[0][1] * matrix_[1][0];
}

}  // namespace calotype::io::fits
