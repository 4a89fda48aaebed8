#include "host/edges/curvelets.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <tuple>
#include <vector>

#include "cuda/common/compaction_steps.hpp"
#include "cuda/edges/curvelet_kernel.hpp"
#include "host/edges/curvelet_twin.hpp"
#include "host/edges/edgel_list.hpp"
#include "kernels/edges.hpp"

namespace calotype::edges {
namespace {

/// The method's spacing of a bundle's cells, in pixels and in radians.
constexpr double offset_step = 0.1;
constexpr double turn_step = 0.08;

double angle_tolerance(const EdgeOptions& options) {
  return options.curvelet_angle_tolerance / 180 * std::numbers::pi;
}

/// The four columns of BundleCells, each as a row, on the engine's device.
template <class Real>
Array make_cell_table(Engine& engine, const EdgeOptions& options) {
  struct Cell {
    double offset;
    double turn;
  };
  const long offsets = std::lround(options.curvelet_position_tolerance / offset_step);
  const long turns = std::lround(angle_tolerance(options) / turn_step);
  std::vector<Cell> cells;
  for (long offset = -offsets; offset <= offsets; ++offset) {
    for (long turn = -turns; turn <= turns; ++turn) {
      cells.push_back({offset_step * offset, turn_step * turn});
    }
  }
  std::ranges::sort(cells, {}, [](const Cell& cell) {
    return std::tuple(cell.offset * cell.offset + cell.turn * cell.turn, cell.offset, cell.turn);
  });
  while (cells.size() % BundleCells<Real>::multiple != 0) cells.push_back(cells.back());

  const Array table(dtype_of<Real>(), {4, std::ssize(cells)});
  for (std::int64_t index = 0; index < std::ssize(cells); ++index) {
    const auto [offset, turn] = cells[index];
    table.at<Real>(0, index) = offset;
    table.at<Real>(1, index) = turn;
    table.at<Real>(2, index) = std::cos(turn);
    table.at<Real>(3, index) = std::sin(turn);
  }
  return engine.copy_to_device(table);
}

Side first_side(EdgeOptions::CurveletStyle style) {
  if (style == EdgeOptions::CurveletStyle::centred) return Side::either;
  return style == EdgeOptions::CurveletStyle::backward ? Side::behind : Side::ahead;
}

}  // namespace

CurveletFinder::CurveletFinder(Engine& engine, const EdgeOptions& options)
    : executor_(engine, kernels::edges_curvelets),
      options_(options),
      cache_bytes_(engine.knob(kernels::edges_curvelets, "cache_bytes")),
      warps_(executor_.on_gpu() ? engine.knob(kernels::edges_curvelets, "warps") : 0) {}

Curvelets CurveletFinder::run(const View& edgels, std::int64_t width, std::int64_t height) {
  const KernelClock::Span span(executor_.engine().clock(), kernels::edges_curvelets.name, {});
  return visit_edgels(edgels, [&]<class Real>(const BasicEdgel<Real>* rows) {
    return find<Real>({rows, static_cast<std::int32_t>(edgels.rows()), width, height});
  });
}

template <class Real>
Curvelets CurveletFinder::find(const EdgelList<Real>& list) {
  CurveletSearch<Real> search = plan_search<Real>();
  const SortedEdgels<Real> sorted(executor_, list, options_.curvelet_radius);
  const auto neighbourhoods = executor_.buffer<Neighbourhood>(list.count);
  executor_.for_each(list.count, FindNeighbourhoods{sorted.grid().cells, neighbourhoods.data()});

  const auto offsets = executor_.buffer<std::uint64_t>(list.count + 1);
  const auto draft_count = executor_.buffer<std::uint64_t>(1);
  search.grid = sorted.grid();
  search.neighbourhoods = neighbourhoods.data();
  search.tallies = offsets.data();
  search.draft_count = draft_count.data();

  // Counting first would double the work, so guess the room and search again if it falls short.
  while (true) {
    search.draft_capacity = room_per_edgel_ * list.count;
    const auto drafts = executor_.buffer<CurveletDraft<Real>>(search.draft_capacity);
    search.drafts = drafts.data();
    executor_.for_each(1, Clear<std::uint64_t>{search.draft_count});
    search_all(search);
    executor_.prefix_sum(offsets.data(), list.count);
    const std::uint64_t found = executor_.read(search.draft_count);
    if (found > search.draft_capacity) {
      room_per_edgel_ = found / list.count + 1;
      continue;
    }

    const auto rows = static_cast<std::int64_t>(found);
    Engine& engine = executor_.engine();
    Curvelets curvelets{
        engine.allocate<std::int32_t>({rows, 1 + search.max_members}),
        engine.allocate<Real>({rows, sizeof(BasicCurveletFit<Real>) / sizeof(Real)})};
    executor_.for_each(
        rows, FinishCurvelets<Real>{list.edgels, search.grid, search.cells, drafts.data(),
                                    offsets.data(), static_cast<Real>(options_.curvelet_radius),
                                    search.max_members, curvelets.members.pointer<std::int32_t>(),
                                    static_cast<BasicCurveletFit<Real>*>(curvelets.fits.data())});
    return curvelets;
  }
}

/// The part of a search that the options decide.
template <class Real>
CurveletSearch<Real> CurveletFinder::plan_search() {
  if (cell_table_.type() != dtype_of<Real>()) {
    cell_table_ = make_cell_table<Real>(executor_.engine(), options_);
  }
  const auto cells = static_cast<int>(cell_table_.columns());
  const Real* const table = cell_table_.pointer<Real>();

  CurveletSearch<Real> search{};
  search.cells = {cells, table, table + cells, table + 2 * cells, table + 3 * cells};
  search.tolerances = {static_cast<Real>(options_.curvelet_position_tolerance),
                       unit_vector(static_cast<Real>(angle_tolerance(options_))),
                       static_cast<Real>(options_.curvelet_max_curvature)};
  // The original cuts the square to a whole number, and its curvelets are the standard.
  search.radius_squared = std::floor(options_.curvelet_radius * options_.curvelet_radius);
  search.max_members = options_.curvelet_members;
  search.side_count = options_.curvelet_style == EdgeOptions::CurveletStyle::both ? 2 : 1;
  search.sides[0] = first_side(options_.curvelet_style);
  search.sides[1] = Side::behind;
  search.cached_bundles =
      std::min<int>(cache_bytes_ / (2 * cells * sizeof(Real)), max_curvelet_neighbours);
  return search;
}

template <class Real>
void CurveletFinder::search_all(const CurveletSearch<Real>& search) const {
  Engine& engine = executor_.engine();
  if constexpr (CALOTYPE_HAS_CUDA) {
    if (executor_.on_gpu()) return launch_curvelet_search(engine.gpu(), warps_, search);
  }
  const auto twin = CALOTYPE_TWIN(engine.profile(), search_curvelets, Real);
  const auto spaces = executor_.buffer<std::byte>(engine.threads().size() * search.space_bytes());
  const std::int64_t anchors = search.grid.cells.count;
  const std::int64_t grain = executor_.group_size();
  engine.threads().parallel_for((anchors + grain - 1) / grain, [&](std::int64_t task, int worker) {
    twin(search, spaces.data() + worker * search.space_bytes(), task * grain,
         std::min(anchors, (task + 1) * grain));
  });
}

}  // namespace calotype::edges
