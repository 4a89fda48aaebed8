// Large images for timing.
#pragma once

#include <cstdint>

#include "calotype/array.hpp"

namespace calotype::scenes {

/// An 8-bit stand-in for a photograph: overlapping discs of all sizes ("dead leaves") with noise.
Array dead_leaves(std::int64_t width, std::int64_t height, std::uint64_t seed = 1);

/// A grey image repeated by mirroring, or cropped from its top left, to the given size.
Array tile_by_mirroring(const View& tile, std::int64_t width, std::int64_t height);

}  // namespace calotype::scenes
