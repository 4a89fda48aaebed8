// The greedy search for an anchor's curvelets, by a team of lanes that share out a bundle's cells.
//
// The team is a warp on a GPU, and a vector in the CPU twin. It provides:
//   Value, width          a number for each lane, and how many lanes there are
//   cell_count()          BundleCells::count, which it may know at compile time
//   load(p), store(v, p)  p[lane]
//   vote(condition)       bit i is the condition in lane i
//   alone(action)         runs the action once, between the team's earlier and later work
//   emit(draft)           from within `alone`
#pragma once

#include <cstddef>
#include <cstdint>

#include "cuda/edges/curvelet_steps.hpp"

namespace calotype::edges {

/// Of an anchor's compatible neighbours on one side, only so many of the nearest are grouped.
inline constexpr int max_curvelet_neighbours = 128;

/// A team's working memory. Its bundles follow: three to work in, then the cached ones.
template <class Real>
struct alignas(64) SearchSpace {
  static constexpr int work_bundles = 3;

  struct Neighbour {
    Real distance_squared;
    std::int32_t slot;
    std::int32_t cached;  ///< The number of its bundle in the cache, or -1.
  };

  Neighbour neighbours[max_curvelet_neighbours];  ///< Nearest first.
  std::uint64_t chains[max_curvelet_neighbours];  ///< Those emitted so far.
};

template <class Real>
struct CurveletSearch {
  EdgelGrid<Real> grid;
  const Neighbourhood* neighbourhoods;
  BundleCells<Real> cells;
  BundleTolerances<Real> tolerances;
  Real radius_squared;
  int max_members;
  int side_count;
  Side sides[2];
  /// The bundles of further neighbours are computed anew at each use.
  int cached_bundles;

  std::uint64_t* tallies;  ///< By edgel: its number of curvelets.
  /// Drafts beyond the capacity are counted in `draft_count`, which starts at 0, but not stored.
  CurveletDraft<Real>* drafts;
  std::uint64_t draft_capacity;
  std::uint64_t* draft_count;

  CALOTYPE_SHARED std::size_t space_bytes() const {
    const int bundles = SearchSpace<Real>::work_bundles + cached_bundles;
    return sizeof(SearchSpace<Real>) + sizeof(Real) * 2 * cells.count * bundles;
  }
};

template <class Real, class Team>
class AnchorSearch {
 public:
  CALOTYPE_SHARED AnchorSearch(const CurveletSearch<Real>& search, Team& team, void* space,
                               std::int32_t slot)
      : search_(search),
        team_(team),
        space_(*static_cast<SearchSpace<Real>*>(space)),
        slot_(slot),
        anchor_(search.grid.at(slot)) {}

  CALOTYPE_SHARED void run() {
    if (search_.grid.takes_part(slot_)) {
      for (int side = 0; side < search_.side_count; ++side) {
        gather_neighbours(search_.sides[side]);
        grow_chains(search_.sides[side]);
      }
    }
    team_.alone([&] { search_.tallies[search_.grid.ids[slot_]] = curvelet_count_; });
  }

 private:
  using Value = Team::Value;
  using Neighbour = SearchSpace<Real>::Neighbour;

  struct Chain {
    std::uint64_t ranks;  ///< A byte for each neighbour, the first lowest: its rank + 1.
    int size;             ///< With the anchor.
    const Real* arcs;     ///< The bundle that all share.
  };

  /// A bundle is the low ends of its cells' intervals, then the high ends.
  CALOTYPE_SHARED Real* bundle(int index) const {
    return reinterpret_cast<Real*>(&space_ + 1) + index * 2 * team_.cell_count();
  }
  CALOTYPE_SHARED Real* cached_bundle(int index) const {
    return bundle(space_.work_bundles + index);
  }

  CALOTYPE_SHARED CurvatureInterval<Value> load(const Real* source, int cell) const {
    return {team_.load(source + cell), team_.load(source + team_.cell_count() + cell)};
  }

  /// Stores interval_at(cell) for all cells, and says whether any interval is not empty.
  template <class Intervals>
  CALOTYPE_SHARED bool fill(Real* target, Intervals interval_at) const {
    Value widest = 0;
    for (int cell = 0; cell < team_.cell_count(); cell += Team::width) {
      const CurvatureInterval<Value> interval = interval_at(cell);
      team_.store(interval.low, target + cell);
      team_.store(interval.high, target + team_.cell_count() + cell);
      widest = max(widest, interval.high - interval.low);
    }
    return team_.vote(widest > Real{0}) != 0;
  }

  CALOTYPE_SHARED bool form_bundle(std::int32_t other, Real* target) const {
    const NeighbourConstraint<Real> constraint(anchor_, search_.grid.at(other), search_.tolerances);
    if (!constraint.binds()) {
      const Real limit = search_.tolerances.max_curvature;
      return fill(target, [&](int) { return CurvatureInterval<Value>{-limit, limit}; });
    }
    const BundleCells<Real> cells = search_.cells;
    return fill(target, [&](int cell) {
      return constraint.interval(team_.load(cells.offset + cell), team_.load(cells.turn_cos + cell),
                                 team_.load(cells.turn_sin + cell));
    });
  }

  CALOTYPE_SHARED bool intersect(const Real* first, const Real* second, Real* target) const {
    return fill(target, [&](int cell) {
      const CurvatureInterval<Value> a = load(first, cell);
      const CurvatureInterval<Value> b = load(second, cell);
      return CurvatureInterval<Value>{max(a.low, b.low), min(a.high, b.high)};
    });
  }

  /// The bundle of a listed neighbour: from the cache, or formed in `spare`.
  CALOTYPE_SHARED const Real* bundle_of(int rank, Real* spare) const {
    const Neighbour& neighbour = space_.neighbours[rank];
    if (neighbour.cached >= 0) return cached_bundle(neighbour.cached);
    form_bundle(neighbour.slot, spare);
    return spare;
  }

  /// Lists the edgels on this side and within the radius that share some arc with the anchor.
  CALOTYPE_SHARED void gather_neighbours(Side side) {
    neighbour_count_ = 0;
    for (const SlotRange row : search_.neighbourhoods[slot_].rows) {
      for (std::int32_t first = row.begin; first < row.end; first += Team::width) {
        const Value dx = team_.load(search_.grid.x + first) - anchor_.x;
        const Value dy = team_.load(search_.grid.y + first) - anchor_.y;
        std::uint32_t found = team_.vote(dx * dx + dy * dy <= search_.radius_squared);
        if (side != Side::either) {
          const std::uint32_t ahead =
              team_.vote(dx * anchor_.tangent_x + dy * anchor_.tangent_y > Real{0});
          found &= side == Side::ahead ? ahead : ~ahead;
        }
        for (; found != 0; found &= found - 1) {
          const std::int32_t other = first + lowest_bit(found);
          if (other < row.end && other != slot_) try_neighbour(other);
        }
      }
    }
  }

  CALOTYPE_SHARED void try_neighbour(std::int32_t other) {
    const bool caches = neighbour_count_ < search_.cached_bundles;
    if (!form_bundle(other, caches ? cached_bundle(neighbour_count_) : bundle(0))) return;
    const Real dx = anchor_.x - search_.grid.x[other];
    const Real dy = anchor_.y - search_.grid.y[other];
    team_.alone([&] { insert({dx * dx + dy * dy, other, caches ? neighbour_count_ : -1}); });
    neighbour_count_ = min(neighbour_count_ + 1, max_curvelet_neighbours);
  }

  /// Keeps the list sorted. From a full list the farthest drops out.
  CALOTYPE_SHARED void insert(const Neighbour& neighbour) const {
    Neighbour* const list = space_.neighbours;
    int rank = neighbour_count_;
    for (; rank > 0 && list[rank - 1].distance_squared > neighbour.distance_squared; --rank) {
      if (rank < max_curvelet_neighbours) list[rank] = list[rank - 1];
    }
    if (rank < max_curvelet_neighbours) list[rank] = neighbour;
  }

  /// Makes each neighbour in turn the seed of a chain.
  CALOTYPE_SHARED void grow_chains(Side side) {
    if (neighbour_count_ < 2) return;
    chain_count_ = 0;
    Real* const first_arcs = bundle(2);
    for (int seed = 0; seed < neighbour_count_; ++seed) {
      const Real* const seed_arcs = bundle_of(seed, bundle(1));
      // A seed that shares an arc with the first chain would take and refuse the same neighbours.
      if (seed > 0 && intersect(first_arcs, seed_arcs, bundle(0))) continue;
      const Chain chain = grow_from(seed, seed_arcs);
      if (seed == 0) fill(first_arcs, [&](int cell) { return load(chain.arcs, cell); });
      if (chain.size >= 3 && is_new(chain)) emit(chain, side);
    }
  }

  /// Takes, nearest first, each neighbour that leaves some of the seed's arcs.
  CALOTYPE_SHARED Chain grow_from(int seed, const Real* seed_arcs) const {
    Chain chain{0, 1, seed_arcs};
    int spare = 0;
    for (int rank = 0; rank < neighbour_count_ && chain.size < search_.max_members; ++rank) {
      if (rank != seed) {
        Real* const narrowed = bundle(spare);
        if (!intersect(chain.arcs, bundle_of(rank, narrowed), narrowed)) continue;
        chain.arcs = narrowed;
        spare ^= 1;
      }
      chain.ranks |= (rank + std::uint64_t{1}) << 8 * (chain.size - 1);
      ++chain.size;
    }
    return chain;
  }

  CALOTYPE_SHARED bool is_new(const Chain& chain) const {
    for (int earlier = 0; earlier < chain_count_; ++earlier) {
      if (space_.chains[earlier] == chain.ranks) return false;
    }
    return true;
  }

  CALOTYPE_SHARED int first_valid_cell(const Real* source) const {
    for (int cell = 0; cell < team_.cell_count(); cell += Team::width) {
      const CurvatureInterval<Value> interval = load(source, cell);
      const std::uint32_t valid = team_.vote(interval.high > interval.low);
      if (valid != 0) return cell + lowest_bit(valid);
    }
    return 0;
  }

  CALOTYPE_SHARED void emit(const Chain& chain, Side side) {
    const Real* const arcs = chain.arcs;
    const int best = first_valid_cell(arcs);
    team_.alone([&] {
      CurveletDraft<Real> draft{slot_,
                                curvelet_count_,
                                {},
                                side,
                                static_cast<std::int16_t>(best),
                                {arcs[best], arcs[team_.cell_count() + best]}};
      CALOTYPE_UNROLL
      for (int member = 0; member < max_curvelet_members - 1; ++member) {
        const int rank = static_cast<int>(chain.ranks >> 8 * member & 0xFF) - 1;
        draft.neighbours[member] = rank < 0 ? -1 : space_.neighbours[rank].slot;
      }
      space_.chains[chain_count_] = chain.ranks;
      team_.emit(draft);
    });
    ++chain_count_;
    ++curvelet_count_;
  }

  const CurveletSearch<Real>& search_;
  Team& team_;
  SearchSpace<Real>& space_;
  std::int32_t slot_;
  GridEdgel<Real> anchor_;
  int neighbour_count_ = 0;
  int chain_count_ = 0;
  int curvelet_count_ = 0;
};

}  // namespace calotype::edges
