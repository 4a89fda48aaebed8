// The subsets of one image, and what is known of each one's match.
#pragma once

#include <cstdint>

#include "calotype/dic.hpp"

#include "cuda/dic/warp.hpp"

namespace calotype::dic {

struct Pixel {
  int x, y;
};

/// Planes of one size, with a border or slack that may be read.
struct Plane {
  const float* origin;
  int pitch;
  int stride;  ///< From one plane to the next.
  int width, height;

  CALOTYPE_SHARED const float* at(int x, int y, int plane = 0) const {
    return origin + (plane * stride + y * pitch + x);
  }
  CALOTYPE_SHARED bool holds(float x, float y) const {
    return x >= -0.5F && y >= -0.5F && x <= width - 0.5F && y <= height - 0.5F;
  }
};

/// From `begin` up to `end`.
struct Columns {
  int begin, end;
};

/// The centres of subsets: a grid, or else a list.
struct Sites {
  DicGrid grid;
  const Pixel* list;
  int count;
  /// A subset has the offsets from -(side / 2) up to side - 1 - side / 2.
  int side;
  /// Null, or for each site -1 or its place in `cuts`, which has `side` rows for each.
  const std::int32_t* cut_of_site = nullptr;
  const Columns* cuts = nullptr;

  /// For each row of a subset that the mask parts, the columns that it keeps. Else null.
  CALOTYPE_SHARED const Columns* cut(int index) const {
    return cuts == nullptr || cut_of_site[index] < 0
               ? nullptr
               : cuts + std::int64_t{cut_of_site[index]} * side;
  }

  CALOTYPE_SHARED Pixel centre(int index) const {
    if (list != nullptr) return list[index];
    return {grid.left + index % grid.columns * grid.step,
            grid.top + index / grid.columns * grid.step};
  }
  CALOTYPE_SHARED int first() const { return -(side / 2); }
  CALOTYPE_SHARED int last() const { return side - 1 - side / 2; }
  CALOTYPE_SHARED float radius() const { return static_cast<float>(-first()); }

  /// Whether the subset's corners, and for a bent one the middles of its sides, land in the plane.
  template <int Order>
  CALOTYPE_SHARED bool lands_in(const Plane& plane, Pixel centre,
                                const Warp<float, Order>& warp) const {
    bool inside = true;
    CALOTYPE_FOR(k, 0, 9) {
      if (k == 4 || (Order == 1 && k % 2 == 1)) continue;
      const auto offset = [&](int side_index) {
        return static_cast<float>(side_index == 0 ? first() : side_index == 1 ? 0 : last());
      };
      const float dx = offset(k % 3);
      const float dy = offset(k / 3);
      inside = inside &&
               plane.holds(centre.x + dx + warp.at(0, dx, dy), centre.y + dy + warp.at(1, dx, dy));
    }
    return inside;
  }
};

enum class Work : std::uint8_t {
  closed,  ///< Its status stands whatever the start.
  idle,
  pending,  ///< To be solved from its start. A start of NaN asks only whether it has a pattern.
  vouched,  ///< The same, and a good match of a larger subset gave the start.
};

/// A column for each number, so that vectors of subsets load side by side.
struct Matches {
  /// `note` is each engine's own. The exact one notes the strength of the pattern, and its
  /// `misfit`.
  enum Column { zncc, sigma_u, sigma_v, note, misfit, warps };
  enum Slot { start, result };

  float* values;
  DicStatus* status;
  Work* work;
  /// The round in which it got a match that others may start from, or 0.
  std::uint16_t* round;
  std::int64_t stride;
  int terms;

  CALOTYPE_SHARED float& value(int column, int index) const {
    return values[column * stride + index];
  }
  CALOTYPE_SHARED float& term(Slot slot, int c, int k, int index) const {
    return value(warps + (2 * slot + c) * terms + k, index);
  }

  template <int Order>
  CALOTYPE_SHARED Warp<float, Order> load(Slot slot, int index) const {
    return Warp<float, Order>::from(
        [&](int c, int k) { return k < 3 || k < terms ? term(slot, c, k, index) : 0.0F; });
  }

  template <int Order>
  CALOTYPE_SHARED void store(Slot slot, int index, const Warp<float, Order>& warp) const {
    CALOTYPE_FOR(c, 0, 2) {
      CALOTYPE_FOR(k, 0, terms_of(2)) {
        if (k < 3 || k < terms) term(slot, c, k, index) = k < warp.terms ? warp.of[c][k] : 0;
      }
    }
  }

  CALOTYPE_SHARED bool is_trusted(int index) const { return round[index] > 0; }
};

CALOTYPE_SHARED float not_a_number() { return __builtin_nanf(""); }
CALOTYPE_SHARED bool is_number(float value) { return abs(value) < __builtin_huge_valf(); }

}  // namespace calotype::dic
