#pragma once

#include "host/convolve/subtraction/pair.hpp"

namespace calotype::convolve {

/// If runs of one value, zero or below, that are too long for chance reach the border of a frame,
/// this makes NaN of all its runs, in a copy of the image.
void blank_padding(Engine& engine, Pair& pair, Report& report);

}  // namespace calotype::convolve
