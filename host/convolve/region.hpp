#pragma once

#include <algorithm>
#include <cstdint>

#include "calotype/masked_image.hpp"

namespace calotype::convolve {

/// A rectangle of pixels, in the parent frame's coordinates.
struct Region {
  std::int64_t x = 0;
  std::int64_t y = 0;
  std::int64_t width = 0;
  std::int64_t height = 0;

  bool empty() const { return width <= 0 || height <= 0; }
  std::int64_t right() const { return x + width; }
  std::int64_t bottom() const { return y + height; }
  bool operator==(const Region&) const = default;

  Region intersect(const Region& other) const {
    const std::int64_t left = std::max(x, other.x);
    const std::int64_t top = std::max(y, other.y);
    return {left, top, std::max<std::int64_t>(std::min(right(), other.right()) - left, 0),
            std::max<std::int64_t>(std::min(bottom(), other.bottom()) - top, 0)};
  }

  /// The pixels of `part` in a plane that covers this region. No plane stays none.
  View window(const View& plane, const Region& part) const {
    if (plane.rank() == 0) return {};
    return plane.slice(0, part.y - y, part.bottom() - y).slice(1, part.x - x, part.right() - x);
  }
};

/// Up to three planes over one region, as the kernels take them: on the engine's device, with
/// adjacent pixels adjacent in memory. Image and variance are f32; the mask is u16 or u32.
struct Frame {
  Region region;
  View image = {};
  View variance = {};
  View mask = {};

  Frame window(const Region& part) const {
    return {part, region.window(image, part), region.window(variance, part),
            region.window(mask, part)};
  }
};

}  // namespace calotype::convolve
