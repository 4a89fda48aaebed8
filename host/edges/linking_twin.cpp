// A vector of edgels from consecutive slots meets, one by one, all that are near to any of them.
// That tests more pairs than needed, but takes no gather, no reduction and hardly a branch.
#include "host/edges/linking_twin.hpp"

#include "runtime/lanes.hpp"

namespace calotype::edges {
namespace {

/// Calls visit(first slot, its vector of edgels, their neighbours) for each vector of a range.
template <class Real, class Visit>
CALOTYPE_SHARED void sweep(const EdgelGrid<Real>& grid, std::int32_t begin, std::int32_t end,
                           Visit visit) {
  using Vector = Lanes<Real>;
  const std::int32_t last = grid.cells.count - 1;
  Neighbourhood near{};
  if (begin <= last) near = grid.cells.around(begin);
  for (std::int32_t first = begin; first < end; first += Vector::count) {
    const GridEdgel<Vector> own{Vector::load(grid.x + first), Vector::load(grid.y + first),
                                Vector::load(grid.tangent_x + first),
                                Vector::load(grid.tangent_y + first),
                                Vector::load(grid.strength + first)};
    const bool any_takes_part = any(own.x >= -grid.max_real);
    if (any_takes_part) grid.cells.advance(near, first, min(first + Vector::count - 1, last));
    visit(first, own, any_takes_part ? near : Neighbourhood{});
  }
}

}  // namespace

template <Profile, class Real>
void merge_duplicates(const MergeDuplicates<Real>& step, std::int64_t begin, std::int64_t end) {
  using Vector = Lanes<Real>;
  sweep(step.grid, begin, end, [&step](int first, const auto& own, const Neighbourhood& near) {
    Vector x = own.x;
    for_each_slot(near, [&](std::int32_t other) {
      const auto comes_first = Vector(other - first) < Vector::iota();
      x = select(supersedes(step.grid.template at<Vector>(other), own, comes_first, step.rules),
                 Vector(nowhere<Real>), x);
    });
    x.store(step.merged_x + first);
  });
}

template <Profile, class Real>
void pick_neighbours(const PickNeighbours<Real>& step, std::int64_t begin, std::int64_t end) {
  using Vector = Lanes<Real>;
  using Slots = LaneIndices<Real>;
  sweep(step.grid, begin, end, [&step](int first, const auto& own, const Neighbourhood& near) {
    NearestNeighbours<Vector, Slots> nearest{step.rules.reach_squared, step.rules.reach_squared,
                                             ChainLinks::none, ChainLinks::none};
    for_each_slot(near, [&](std::int32_t other) {
      nearest.consider(step.grid.template at<Vector>(other), other, own, step.rules);
    });
    nearest.behind.store(step.picks.behind + first);
    nearest.ahead.store(step.picks.ahead + first);
  });
}

template void merge_duplicates<twin_profile>(const MergeDuplicates<float>&, std::int64_t,
                                             std::int64_t);
template void merge_duplicates<twin_profile>(const MergeDuplicates<double>&, std::int64_t,
                                             std::int64_t);
template void pick_neighbours<twin_profile>(const PickNeighbours<float>&, std::int64_t,
                                            std::int64_t);
template void pick_neighbours<twin_profile>(const PickNeighbours<double>&, std::int64_t,
                                            std::int64_t);

}  // namespace calotype::edges
