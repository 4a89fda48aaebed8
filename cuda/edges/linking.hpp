// Which edgel follows which. No rule depends on the order in which edgels are visited.
//
// T is Real on a GPU, where a thread has one edgel, and a vector of edgels in the CPU twin.
#pragma once

#include <cstdint>

#include "cuda/common/chain_steps.hpp"
#include "cuda/edges/edgel_grid.hpp"

namespace calotype::edges {

template <class Real>
struct LinkRules {
  Real merge_distance_squared;
  Real reach_squared;
  /// The least product of two cosines that agree in sense: 0, or -infinity without polarity.
  Real least_agreement;
};

/// Whether `other` marks the same point of the same edge as `own`, and is the one to stay.
template <class T, class Mask, class Real>
CALOTYPE_SHARED Mask supersedes(const GridEdgel<T>& other, const GridEdgel<T>& own,
                                Mask other_comes_first, const LinkRules<Real>& rules) {
  const T dx = other.x - own.x;
  const T dy = other.y - own.y;
  const T agreement = other.tangent_x * own.tangent_x + other.tangent_y * own.tangent_y;
  const Mask near = dx * dx + dy * dy < rules.merge_distance_squared;
  const Mask stronger =
      other.strength > own.strength || (other.strength == own.strength && other_comes_first);
  return near && agreement > rules.least_agreement && stronger;
}

/// The nearest neighbour so far on each side of an edgel; of equally near ones, the first.
template <class T, class Slot>
struct NearestNeighbours {
  T behind_squared;
  T ahead_squared;
  Slot behind;
  Slot ahead;

  /// A neighbour counts if the step to it is within 60 degrees of both tangents.
  template <class Real>
  CALOTYPE_SHARED void consider(const GridEdgel<T>& other, Slot slot, const GridEdgel<T>& own,
                                const LinkRules<Real>& rules) {
    const T dx = other.x - own.x;
    const T dy = other.y - own.y;
    const T squared = dx * dx + dy * dy;
    const T along_own = dx * own.tangent_x + dy * own.tangent_y;
    const T along_other = dx * other.tangent_x + dy * other.tangent_y;
    const auto aligned =
        min(along_own * along_own, along_other * along_other) * Real{4} >= squared &&
        along_own * along_other > rules.least_agreement;

    const auto nearer_behind = aligned && along_own < Real{0} && squared < behind_squared;
    behind_squared = select(nearer_behind, squared, behind_squared);
    behind = select(nearer_behind, slot, behind);
    const auto nearer_ahead = aligned && along_own > Real{0} && squared < ahead_squared;
    ahead_squared = select(nearer_ahead, squared, ahead_squared);
    ahead = select(nearer_ahead, slot, ahead);
  }
};

template <class Visit>
CALOTYPE_SHARED void for_each_slot(const Neighbourhood& near, Visit visit) {
  CALOTYPE_UNROLL
  for (const SlotRange& row : near.rows) {
    for (std::int32_t slot = row.begin; slot < row.end; ++slot) visit(slot);
  }
}

/// Writes the grid's x anew, with superseded edgels nowhere. Runs over the padding too.
template <class Real>
struct MergeDuplicates {
  EdgelGrid<Real> grid;
  LinkRules<Real> rules;
  Real* merged_x;

  CALOTYPE_SHARED void operator()(std::int64_t slot) const {
    const GridEdgel<Real> own = grid.at(slot);
    bool superseded = false;
    if (grid.takes_part(slot)) {
      for_each_slot(grid.cells.around(slot), [&](std::int32_t other) {
        superseded |= supersedes(grid.at(other), own, other < slot, rules);
      });
    }
    merged_x[slot] = superseded ? nowhere<Real> : own.x;
  }
};

/// The slot of each edgel's nearest neighbour on either side, or ChainLinks::none.
struct Picks {
  std::int32_t* behind;
  std::int32_t* ahead;
};

template <class Real>
struct PickNeighbours {
  EdgelGrid<Real> grid;
  LinkRules<Real> rules;
  Picks picks;

  CALOTYPE_SHARED void operator()(std::int64_t slot) const {
    const GridEdgel<Real> own = grid.at(slot);
    NearestNeighbours<Real, std::int32_t> nearest{rules.reach_squared, rules.reach_squared,
                                                  ChainLinks::none, ChainLinks::none};
    if (grid.takes_part(slot)) {
      for_each_slot(grid.cells.around(slot), [&](std::int32_t other) {
        nearest.consider(grid.at(other), other, own, rules);
      });
    }
    picks.behind[slot] = nearest.behind;
    picks.ahead[slot] = nearest.ahead;
  }
};

/// Turns mutual picks into ChainLinks::next.
struct LinkMutualPicks {
  Picks picks;
  std::int32_t* next;

  CALOTYPE_SHARED void operator()(std::int64_t slot) const {
    next[2 * slot] = dart_beyond(picks.behind[slot], slot);
    next[2 * slot + 1] = dart_beyond(picks.ahead[slot], slot);
  }

  /// Written without branches, which would be taken at random. No edgel picks itself.
  CALOTYPE_SHARED std::int32_t dart_beyond(std::int32_t pick, std::int32_t own) const {
    const std::int32_t other = own + (pick - own) * static_cast<int>(pick != ChainLinks::none);
    const int forwards = static_cast<int>(picks.behind[other] == own);
    const int mutual = forwards | static_cast<int>(picks.ahead[other] == own);
    return (2 * other + forwards + 1) * mutual + ChainLinks::none;
  }
};

}  // namespace calotype::edges
