#include "host/edges/contours.hpp"

#include <algorithm>
#include <limits>

#include "cuda/common/compaction_steps.hpp"
#include "cuda/edges/contour_steps.hpp"
#include "host/edges/edgel_list.hpp"
#include "host/edges/linking_twin.hpp"
#include "kernels/edges.hpp"

namespace calotype::edges {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// At most half the nodes' spacing, or a whole run of edgels could each yield to the next.
double merge_distance(const EdgeOptions& options) { return std::min(0.25, 0.5 / options.grid); }

/// Edgels of whole pixels lie up to 1.5 apart before any is merged.
double reach(const EdgeOptions& options) { return options.grid == 1 ? 2 : 1.5; }

Contours as_contours(const Chains& chains) {
  return {chains.members, chains.starts, chains.closed};
}

/// The CPU twin, which searches for the contour only once.
template <class Real>
void measure_steps(const MeasureSteps<Real>& step, std::int64_t begin, std::int64_t end) {
  const MeasuredContours& contours = step.contours;
  std::int32_t contour = contour_of(contours.table, contours.count, begin);
  for (std::int64_t member = begin; member < end; ++member) {
    if (member == contours.table.starts[contour + 1]) ++contour;
    step.measure(member, contour);
  }
}

/// Builds and owns a MeasuredContours.
class Measurements {
 public:
  template <class Real>
  Measurements(const Executor& executor, const BasicEdgel<Real>* edgels, const Chains& chains)
      : member_count_(chains.members.size()),
        owners_(executor.engine(), member_count_),
        arcs_(executor.engine(), member_count_ + 1),
        contours_{chains.table(), static_cast<std::int32_t>(chains.closed.size()), owners_.data(),
                  arcs_.data()} {
    executor.for_each(member_count_, MeasureSteps<Real>{edgels, contours_}, measure_steps<Real>);
    executor.prefix_sum(arcs_.data(), member_count_);
  }

  const MeasuredContours& contours() const { return contours_; }
  std::int64_t member_count() const { return member_count_; }

 private:
  std::int64_t member_count_;
  Buffer<std::int32_t> owners_;
  Buffer<std::uint64_t> arcs_;
  MeasuredContours contours_;
};

/// Hysteresis and the least length.
template <class Real>
LinkedEdgels keep_passing(const Executor& executor, const EdgeOptions& options, const View& edgels,
                          const Measurements& measured) {
  const MeasuredContours& all = measured.contours();
  const std::int64_t members = measured.member_count();

  const auto strong = executor.buffer<std::uint64_t>(members + 1);
  executor.for_each(members, TallyStrongMembers<Real>{
                                 static_cast<BasicEdgel<Real>*>(edgels.data()), all.table.members,
                                 options.high.value_or(-infinity), strong.data()});
  executor.prefix_sum(strong.data(), members);

  const auto contour_offsets = executor.buffer<std::uint64_t>(all.count + 1);
  executor.for_each(all.count, TallyKeptContours{all, strong.data(), options.min_length * arc_units,
                                                 contour_offsets.data()});
  executor.prefix_sum(contour_offsets.data(), all.count);

  const auto edgel_offsets = executor.buffer<std::uint64_t>(edgels.rows() + 1);
  executor.for_each(edgels.rows(), Clear<std::uint64_t>{edgel_offsets.data()});
  executor.for_each(members, TallyKeptEdgels{all, contour_offsets.data(), edgel_offsets.data()});
  executor.prefix_sum(edgel_offsets.data(), edgels.rows());

  const Chains kept = Chains::allocate(executor, contour_offsets.data() + all.count);
  executor.for_each(
      members, ListKeptContours{all, contour_offsets.data(), edgel_offsets.data(), kept.table()});
  return {executor.compact(edgels, edgel_offsets.data(), kept.members.size()), as_contours(kept)};
}

}  // namespace

ContourLinker::ContourLinker(Engine& engine, const EdgeOptions& options)
    : executor_(engine, kernels::edges_contours), options_(options) {
  if (executor_.on_gpu()) {
    const int factor = engine.knob(kernels::edges_contours, "jump_factor");
    trace_ = [executor = executor_, factor](const ChainLinks& links) {
      return trace_chains_by_jumping(executor, links, factor);
    };
  } else {
    trace_ = std::bind_front(trace_chains_by_walking, executor_);
  }
}

LinkedEdgels ContourLinker::run(const Array& edgels, const View& curvature_shifts,
                                std::int64_t width, std::int64_t height, bool directed) {
  const KernelClock::Span span(executor_.engine().clock(), kernels::edges_contours.name, {});
  return visit_edgels(edgels, [&]<class Real>(BasicEdgel<Real>* rows) -> LinkedEdgels {
    const Chains chains =
        link<Real>({rows, static_cast<std::int32_t>(edgels.rows()), width, height}, directed);
    const bool selects = options_.high || options_.min_length > 0;
    if (!selects && curvature_shifts.empty()) return {edgels, as_contours(chains)};

    const Measurements measured(executor_, rows, chains);
    if (!curvature_shifts.empty()) {
      const auto half_window = static_cast<std::uint64_t>(2 * options_.sigma * arc_units);
      executor_.for_each(measured.member_count(),
                         AverageShifts<Real>{measured.contours(), curvature_shifts.pointer<Real>(),
                                             half_window, rows});
    }
    if (!selects) return {edgels, as_contours(chains)};
    return keep_passing<Real>(executor_, options_, edgels, measured);
  });
}

template <class Real>
Chains ContourLinker::link(const EdgelList<Real>& list, bool directed) const {
  const Profile profile = executor_.engine().profile();
  const auto squared = [](double length) { return static_cast<Real>(length * length); };
  const LinkRules<Real> rules{squared(merge_distance(options_)), squared(reach(options_)),
                              static_cast<Real>(directed ? 0 : -infinity)};

  const SortedEdgels<Real> sorted(executor_, list, reach(options_));
  const std::int64_t slots = sorted.padded_count();
  EdgelGrid<Real> grid = sorted.grid();

  const auto merged_x = executor_.buffer<Real>(slots);
  executor_.for_each(slots, MergeDuplicates<Real>{grid, rules, merged_x.data()},
                     CALOTYPE_TWIN(profile, merge_duplicates, Real));
  grid.x = merged_x.data();

  const auto picked = executor_.buffer<std::int32_t>(2 * slots);
  const Picks picks{picked.data(), picked.data() + slots};
  executor_.for_each(list.count, PickNeighbours<Real>{grid, rules, picks},
                     CALOTYPE_TWIN(profile, pick_neighbours, Real));

  const auto next = executor_.buffer<std::int32_t>(2 * slots);
  executor_.for_each(list.count, LinkMutualPicks{picks, next.data()});
  return trace_({next.data(), grid.ids, list.count});
}

}  // namespace calotype::edges
