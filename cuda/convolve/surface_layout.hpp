// The smooth functions of position that the difference (generators/convolve/difference.cpp) takes.
#pragma once

namespace calotype::convolve::surfaces {

/// In each coordinate.
inline constexpr int max_degree = 4;

enum Index { background, divisor, matched_gain, count };

}  // namespace calotype::convolve::surfaces
