// A grid of square cells without a table: points are sorted by the key of their cell, so its size
// follows the number of points and not the area that they span. A point's place is its "slot".
#pragma once

#include <cstdint>

#include "runtime/host_device.hpp"

namespace calotype {

/// The slots from `begin` up to, but without, `end`.
struct SlotRange {
  std::int32_t begin;
  std::int32_t end;
};

/// The points of 3 x 3 cells: a range for each row of cells.
struct Neighbourhood {
  SlotRange rows[3];
};

struct CellKeys {
  /// A key is row * row_pitch + column, both counted from `-origin`.
  static constexpr std::uint32_t row_pitch = 1U << 16;
  /// Just past a power of two: the keys of an image and its margin then share their high bits,
  /// which a sort can skip.
  static constexpr int origin = (1 << 13) + 8;
  /// For a point that is in no cell.
  static constexpr std::uint32_t no_cell = 0xFFF0U * row_pitch;
  /// `padding` copies of `past_end` follow the last key, so that whole vectors can be read.
  static constexpr int padding = 32;
  static constexpr std::uint32_t past_end = 0xFFFFFFFFU;

  const std::uint32_t* keys;
  std::int32_t count;

  /// For coordinates in cells, from -8192 to 57,000.
  template <class Real>
  CALOTYPE_SHARED static std::uint32_t key_at(Real x, Real y) {
    return static_cast<std::int32_t>(y + origin) * row_pitch +
           static_cast<std::int32_t>(x + origin);
  }
  /// The neighbourhood's row 0, 1 or 2 has the keys from `first_key` to before `end_key`.
  CALOTYPE_SHARED static std::uint32_t first_key(std::uint32_t centre, int row) {
    return centre + (row - 1) * row_pitch - 1;
  }
  CALOTYPE_SHARED static std::uint32_t end_key(std::uint32_t centre, int row) {
    return first_key(centre, row) + 3;
  }

  /// Six binary searches in step, so that their loads overlap.
  CALOTYPE_SHARED Neighbourhood around(std::int32_t slot) const {
    const std::uint32_t centre = keys[slot];
    Neighbourhood found{};
    for (std::int32_t left = count + 1; left > 1; left -= left / 2) {
      const std::int32_t half = left / 2;
      CALOTYPE_UNROLL
      for (int row = 0; row < 3; ++row) {
        SlotRange& range = found.rows[row];
        range.begin +=
            half * static_cast<int>(keys[range.begin + half - 1] < first_key(centre, row));
        range.end += half * static_cast<int>(keys[range.end + half - 1] < end_key(centre, row));
      }
    }
    return found;
  }

  /// Moves a neighbourhood of earlier slots on, until it holds those of `first` to `last`.
  CALOTYPE_SHARED void advance(Neighbourhood& near, std::int32_t first, std::int32_t last) const {
    CALOTYPE_UNROLL
    for (int row = 0; row < 3; ++row) {
      skip_below(near.rows[row].begin, first_key(keys[first], row));
      skip_below(near.rows[row].end, end_key(keys[last], row));
    }
  }

  /// Counts a fixed number of keys at a time, which compiles to vectors and rarely branches.
  CALOTYPE_SHARED void skip_below(std::int32_t& slot, std::uint32_t key) const {
    for (int below = padding; below == padding; slot += below) {
      const std::uint32_t* const next = keys + slot;
      below = 0;
      for (int ahead = 0; ahead < padding; ++ahead) below += static_cast<int>(next[ahead] < key);
    }
  }
};

}  // namespace calotype
