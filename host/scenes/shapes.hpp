// Images of shapes whose edges are known exactly.
#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "calotype/array.hpp"

namespace calotype::scenes {

/// Bright on the side that `normal` (radians from x towards y) points to.
struct HalfPlane {
  double x;
  double y;
  double normal;
};

/// Bright inside.
struct Disc {
  double x;
  double y;
  double radius;
};

using Shape = std::variant<HalfPlane, Disc>;

/// From the point to the shape's edge, positive on the bright side.
double signed_distance(const Shape& shape, double x, double y);
/// The angle of the tangent at the nearest point of the edge, with the bright side on its right.
double tangent_angle(const Shape& shape, double x, double y);
/// The exact part of the unit pixel centred at (x, y) that the shape covers.
double coverage(const Shape& shape, double x, double y);

struct Rendering {
  double background = 64;
  double contrast = 128;
  double slope_x = 0;  ///< Shading in grey levels per pixel, zero at the centre of the image.
  double slope_y = 0;
  double noise = 0;  ///< Standard deviation.
  std::uint64_t seed = 1;
};

/// An 8-bit image of shapes that do not overlap.
Array render(const std::vector<Shape>& shapes, std::int64_t width, std::int64_t height,
             const Rendering& rendering = {});

/// Case k of the accuracy scenes, which are accuracy_size pixels a side.
inline constexpr int accuracy_size = 128;
HalfPlane accuracy_line(int k);
Disc accuracy_disc(int k, double radius);

}  // namespace calotype::scenes
