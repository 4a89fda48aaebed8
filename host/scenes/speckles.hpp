// Speckle patterns that are evaluated analytically, so that no interpolant is part of their truth.
#pragma once

#include <cstdint>
#include <functional>

#include "calotype/array.hpp"
#include "calotype/domain.hpp"

namespace calotype::scenes {

struct SpeckleStyle {
  double diameter = 4;  ///< At half the depth, in pixels.
  double contrast = 1;
  double brightness = 0;  ///< Added, in grey levels of 255.
  double noise = 0;
  std::uint64_t seed = 1;
  std::uint64_t noise_seed = 1;
  DType type = DType::u8;  ///< Integer types are rounded and clipped.
};

/// The displacement at a place on the reference.
using Motion = std::function<Point2(Point2)>;
/// The place on the reference that a pixel of the frame shows.
using Origin = std::function<Point2(Point2)>;

/// Newton's inverse of x + motion(x), which must be smooth and one to one.
Origin origin_under(const Motion& motion);

/// A turn about `centre` by `degrees`, from +x towards +y, and then a shift.
Motion rigid_motion(Point2 centre, double degrees, Point2 shift = {});

/// An endless pattern as a frame shows it. Without `origin` it is the reference.
Array speckles(std::int64_t width, std::int64_t height, const SpeckleStyle& style = {},
               const Origin& origin = {});

}  // namespace calotype::scenes
