// The two passes of an iteration, over one thread's share of the list.
#pragma once

#include "cuda/clean/component_loop.hpp"
#include "runtime/profile.hpp"

namespace calotype::clean {

/// Segments of one scale, a column for each number.
struct SegmentRun {
  /// The columns are padded to a multiple of this, with places that no cross term reaches.
  static constexpr int alignment = 16;
  static constexpr std::int32_t nowhere = -(1 << 29);

  const std::int32_t* x;
  const std::int32_t* y;
  const std::int32_t* entry;  ///< Of each one's first point.
  int count;
  int shift;
};

/// Shares are dealt in blocks of so many entries, since neighbours in the list cost alike.
inline constexpr int block_entries = 64 * Segment::points;

/// values -= flux * term, centred on the source.
template <Profile profile>
void subtract_term(const CrossTerm& term, const Segment& source, float flux, const SegmentRun& run,
                   float* values);

/// Among the blocks `share`, `share + shares` and so on.
template <Profile profile>
Pick best_entry(const ComponentLoop& loop, int share, int shares);

}  // namespace calotype::clean
