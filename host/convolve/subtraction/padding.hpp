#pragma once

#include "host/convolve/subtraction/pair.hpp"

namespace calotype::convolve {

/// Registration fills what a frame did not see with zeros. This makes NaN of the runs of them that
/// start at the border, in a copy of the image, unless its mask marks them as bad already.
void blank_padding(Engine& engine, Pair& pair, Report& report);

}  // namespace calotype::convolve
