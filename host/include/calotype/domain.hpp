// Shapes on an image, and the sectors that they are cut into. No pixel is in two sectors of a
// shape.
#pragma once

#include <cstdint>
#include <span>
#include <variant>
#include <vector>

#include "calotype/array.hpp"

namespace calotype {

struct Point2 {
  double x = 0;
  double y = 0;
};

/// Both corners belong to it. Sector `column * rows + row`; sides differ by at most a pixel.
struct Rectangle {
  int x0, y0, x1, y1;
  int columns = 1;
  int rows = 1;
};

/// Radii from `inner` up to, but without, `outer`; an `inner` of 0 makes a disc. Sector
/// `ring * wedges + wedge`, with wedges counted from +x towards +y.
struct Annulus {
  double x, y, inner, outer;
  int rings = 1;
  int wedges = 1;
};

/// One sector. Three or more vertices, and no two sides may cross. Pixels on its left and top
/// sides belong to it, and those on its right and bottom sides do not.
struct Polygon {
  std::vector<Point2> vertices;
};

using Domain = std::variant<Rectangle, Annulus, Polygon>;

/// A height x width u8 mask: 1 within any of `shapes`, or everywhere if there is none, and 0 within
/// any of `holes`. Shapes may reach beyond the image.
Array mask_of(std::span<const Domain> shapes, std::span<const Domain> holes, std::int64_t width,
              std::int64_t height);

}  // namespace calotype
