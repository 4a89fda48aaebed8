// Celestial world coordinates, without distortions.
#pragma once

#include <array>
#include <numbers>
#include <optional>
#include <string>

#include "host/io/fits/header.hpp"

namespace calotype::io::fits {

inline constexpr double radians_per_degree = std::numbers::pi / 180;

struct Point {
  double x;
  double y;
};

/// Pixels count from 0.
class Wcs {
 public:
  using Matrix = std::array<std::array<double, 2>, 2>;

  /// Nothing, unless the first axis is a longitude and the pixels have a size.
  static std::optional<Wcs> of(const Header& header);

  /// Some headers give only the size of a pixel.
  bool has_position() const { return has_position_; }
  bool is_equatorial() const { return is_equatorial_; }
  /// From a step in pixels to one towards east and north, in radians.
  const Matrix& matrix() const { return matrix_; }
  Matrix inverse() const;

  /// Longitude, from 0 to 360, and latitude in degrees. Nothing off the sky, without a position,
  /// or for a projection other than SIN, NCP, TAN, ARC, STG and ZEA.
  std::optional<Point> sky_of(Point pixel) const;
  /// The pixel of `other` that sees the same sky as this one's, with both taken as tangent planes:
  /// frames on one grid share their projection, so that cannot set them apart. NaN in the far
  /// hemisphere.
  Point pixel_in(const Wcs& other, Point pixel) const;

 private:
  Point offset_of(Point pixel) const;
  double determinant() const;

  Point pixel_{};
  Point sky_{};
  Matrix matrix_{};
  std::string projection_;
  Point slant_{};  ///< Of SIN.
  bool has_position_ = false;
  bool is_equatorial_ = false;
};

}  // namespace calotype::io::fits
