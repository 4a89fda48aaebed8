// Edgels sorted into cells, for finding each one's neighbours.
#pragma once

#include <cstdint>
#include <limits>

#include "calotype/edges.hpp"

#include "cuda/common/cell_keys.hpp"
#include "cuda/common/halves.hpp"
#include "cuda/common/unit_vector.hpp"

namespace calotype::edges {

/// The x of an edgel that takes no part: it is then near to nothing.
template <class Real>
inline constexpr Real nowhere = std::numeric_limits<Real>::quiet_NaN();

/// One edgel, or a vector of them.
template <class T>
struct GridEdgel {
  T x;
  T y;
  T tangent_x;
  T tangent_y;
  T strength;
};

/// Arrays by slot, each followed by CellKeys::padding slots that lie nowhere.
template <class Real>
struct EdgelGrid {
  CellKeys cells;
  std::int32_t* ids;  ///< Rows of the list of edgels.
  Real* x;
  Real* y;
  Real* tangent_x;
  Real* tangent_y;
  Real* strength;

  /// With T a vector, the one edgel in every lane.
  template <class T = Real>
  CALOTYPE_SHARED GridEdgel<T> at(std::int32_t slot) const {
    return {x[slot], y[slot], tangent_x[slot], tangent_y[slot], strength[slot]};
  }
  CALOTYPE_SHARED bool takes_part(std::int32_t slot) const { return x[slot] >= -max_real; }

  static constexpr Real max_real = std::numeric_limits<Real>::max();
};

/// Joins each edgel's key with its row, for sorting.
template <class Real>
struct KeyEdgels {
  const BasicEdgel<Real>* edgels;
  Real cells_per_pixel;
  Real min_coordinate;
  Real max_x;
  Real max_y;
  std::uint64_t* items;

  CALOTYPE_SHARED void operator()(std::int64_t id) const {
    const auto [x, y, theta, strength] = edgels[id];
    const bool usable = x >= min_coordinate && x <= max_x && y >= min_coordinate && y <= max_y &&
                        abs(theta) <= max_unit_vector_angle &&
                        abs(strength) <= EdgelGrid<Real>::max_real;
    // Selections, not branches, so that the CPU twin is vectorised.
    const std::uint32_t key = CellKeys::key_at(select(usable, x * cells_per_pixel, Real{0}),
                                               select(usable, y * cells_per_pixel, Real{0}));
    items[id] = join_halves(select(usable, key, CellKeys::no_cell), id);
  }
};

/// Fills a slot of the grid, or of its padding, from the sorted items.
template <class Real>
struct FillGrid {
  const BasicEdgel<Real>* edgels;
  const std::uint64_t* items;
  std::int32_t cell_capacity;
  std::uint32_t* keys;
  EdgelGrid<Real> grid;

  CALOTYPE_SHARED void operator()(std::int64_t slot) const {
    fetch(slot);
    turn_to_tangent(slot);
  }

  /// Leaves the angle in `tangent_x`.
  CALOTYPE_SHARED void fetch(std::int64_t slot) const {
    const std::uint64_t item =
        slot < grid.cells.count ? items[slot] : join_halves(CellKeys::past_end, 0);
    const std::uint32_t key = high_half(item);
    const bool takes_part = key < CellKeys::no_cell &&
                            (slot < cell_capacity || high_half(items[slot - cell_capacity]) != key);
    BasicEdgel<Real> edgel{nowhere<Real>, 0, 0, 0};
    if (takes_part) edgel = edgels[low_half(item)];
    keys[slot] = key;
    grid.ids[slot] = low_half(item);
    grid.x[slot] = edgel.x;
    grid.y[slot] = edgel.y;
    grid.tangent_x[slot] = edgel.theta;
    grid.strength[slot] = edgel.strength;
  }

  CALOTYPE_SHARED void turn_to_tangent(std::int64_t slot) const {
    const UnitVector<Real> tangent = unit_vector(grid.tangent_x[slot]);
    grid.tangent_x[slot] = tangent.x;
    grid.tangent_y[slot] = tangent.y;
  }
};

}  // namespace calotype::edges
