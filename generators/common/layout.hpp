// What the host promises about the planes that it passes between generated kernels. In return no
// schedule needs a scalar tail, and every load of four values on the GPU is aligned.
#pragma once

namespace calotype::layout {

/// Widths, heights and filter lengths are multiples of this.
inline constexpr int step = 4;
/// Rows start at multiples of this many elements.
inline constexpr int row_alignment = 64;

/// No schedule's tile is larger than these, and no output is smaller.
constexpr int least_width(bool gpu) { return gpu ? 256 : 64; }
constexpr int least_height(bool gpu) { return gpu ? 64 : step; }

}  // namespace calotype::layout
