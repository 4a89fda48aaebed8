// How the planes of one band of rows line up. The host, the generators and the refinement agree on
// it, and so each can index its buffers from 0.
#pragma once

namespace calotype::edges {

/// The ridge map starts this many pixels left of and above the band: refinement reads neighbours.
inline constexpr int ridge_margin = 1;
/// Suppression reads neighbours too, so the window of ridge pixel (x, y) starts at
/// smooth(x + window_offset, y + window_offset).
inline constexpr int window_offset = 1;
/// Sigma up to about 5 needs a window of no more than this, which has kernels of its own.
inline constexpr int compact_window = 8;

/// The planes of EdgeMaps, which lie in one array.
inline constexpr int map_count = 6;

/// The taps of a window that lie before the node's own pixel.
template <class Integer>
constexpr Integer window_lead(const Integer& window) {
  return window / 2 - 1;
}

}  // namespace calotype::edges
