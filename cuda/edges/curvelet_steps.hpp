// The steps before and after the search for curvelets (curvelet_search.hpp).
#pragma once

#include <cstdint>
#include <numbers>

#include "calotype/edges.hpp"

#include "cuda/edges/curve_bundle.hpp"

namespace calotype::edges {

inline constexpr int max_curvelet_members = 7;

enum class Side : std::int16_t { ahead, behind, either };

/// A curvelet as the search finds it. Drafts come in any order.
template <class Real>
struct CurveletDraft {
  std::int32_t anchor;   ///< A slot.
  std::int32_t ordinal;  ///< Among the curvelets of its anchor.
  /// Slots, nearest first; -1 pads.
  std::int32_t neighbours[max_curvelet_members - 1];
  Side side;
  std::int16_t best_cell;
  CurvatureInterval<Real> curvature;
};

struct FindNeighbourhoods {
  CellKeys cells;
  Neighbourhood* neighbourhoods;

  CALOTYPE_SHARED void operator()(std::int64_t slot) const {
    neighbourhoods[slot] = cells.around(slot);
  }
};

/// Puts a draft in its row of the result, with its fit.
template <class Real>
struct FinishCurvelets {
  const BasicEdgel<Real>* edgels;
  EdgelGrid<Real> grid;
  BundleCells<Real> cells;
  const CurveletDraft<Real>* drafts;
  const std::uint64_t* offsets;  ///< By edgel: the row of its first curvelet.
  Real radius;
  int max_members;
  std::int32_t* members;
  BasicCurveletFit<Real>* fits;

  CALOTYPE_SHARED void operator()(std::int64_t index) const {
    const CurveletDraft<Real>& draft = drafts[index];
    const std::int32_t anchor = grid.ids[draft.anchor];
    const std::uint64_t row = offsets[anchor] + draft.ordinal;

    // The chain grows outwards from the middle.
    std::int32_t chain[2 * max_curvelet_members - 1];
    int first = max_curvelet_members - 1;
    int last = first;
    chain[first] = draft.anchor;
    for (const std::int32_t slot : draft.neighbours) {
      if (slot < 0) break;
      const bool in_front = draft.side == Side::either && is_behind(slot, draft.anchor);
      chain[in_front ? --first : ++last] = slot;
    }

    std::int32_t* const ids = members + row * (1 + max_members);
    ids[0] = anchor;
    for (int at = 0; at < max_members; ++at) {
      ids[1 + at] = first + at <= last ? grid.ids[chain[first + at]] : -1;
    }
    Real length = 0;
    for (int at = first; at < last; ++at) length += distance(chain[at], chain[at + 1]);
    fits[row] = fit_of(draft, edgels[anchor], length, last - first + 1);
  }

  CALOTYPE_SHARED bool is_behind(std::int32_t slot, std::int32_t anchor) const {
    const GridEdgel<Real> own = grid.at(anchor);
    return (grid.x[slot] - own.x) * own.tangent_x + (grid.y[slot] - own.y) * own.tangent_y <= 0;
  }

  CALOTYPE_SHARED Real distance(std::int32_t a, std::int32_t b) const {
    const Real dx = grid.x[a] - grid.x[b];
    const Real dy = grid.y[a] - grid.y[b];
    return sqrt(dx * dx + dy * dy);
  }

  CALOTYPE_SHARED BasicCurveletFit<Real> fit_of(const CurveletDraft<Real>& draft,
                                                const BasicEdgel<Real>& anchor, Real length,
                                                int size) const {
    constexpr Real full_turn = 2 * std::numbers::pi;
    const Real offset = cells.offset[draft.best_cell];
    const Real angle = anchor.theta + cells.turn[draft.best_cell];
    const UnitVector<Real> tangent = unit_vector(angle);
    Real wrapped = angle - full_turn * static_cast<int>(angle / full_turn);
    if (wrapped < 0) wrapped += full_turn;
    return {.forward = static_cast<Real>(draft.side != Side::behind),
            .max_curvature = draft.curvature.high,
            .min_curvature = draft.curvature.low,
            .anchor_theta = anchor.theta,
            .x = anchor.x - offset * tangent.y,
            .y = anchor.y + offset * tangent.x,
            .theta = wrapped < full_turn ? wrapped : 0,
            .curvature = (draft.curvature.low + draft.curvature.high) / 2,
            .length = length,
            .quality = 2 / (radius / length + length / size)};
  }
};

}  // namespace calotype::edges
