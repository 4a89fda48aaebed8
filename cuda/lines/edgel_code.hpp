// What the kernel lines_edgels says of a pixel, in 16 bits.
#pragma once

namespace calotype::lines {

/// Neighbour k lies in the direction k eighths of a turn from +x towards +y.
constexpr int neighbour_x(int k) { return (0x901A >> 2 * k & 3) - 1; }
constexpr int neighbour_y(int k) { return neighbour_x((k + 6) % 8); }

/// The low two nibbles are 1 + the direction of the step to the next edgel, and from the one
/// before, or 0.
inline constexpr int previous_shift = 4;
/// The top byte is 1 if the edge crosses the pixel's row, not its column, plus twice where it does:
/// from 0 for half a pixel before the centre, to `offset_steps` for half a pixel after it.
inline constexpr int place_shift = 8;
inline constexpr int offset_steps = 126;

/// The pixels round an image that the kernel reads.
inline constexpr int edgel_border = 4;

}  // namespace calotype::lines
