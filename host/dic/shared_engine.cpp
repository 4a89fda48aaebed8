#include "host/dic/shared_engine.hpp"

#include "host/dic/twins.hpp"
#include "kernels/dic.hpp"

namespace calotype::dic {
namespace {

constexpr int most_passes = 6;

/// A pass over one site's share of the image, and the exact engine on one subset, in the time of
/// one interpolated pixel.
double pass_cost(int side, int step) { return 1.5 * step * step + 0.12 * side * (step + 2) + 10; }
double exact_cost(int side) { return 4.0 * side * side; }

SumPlanes planes_of(const Array& sums) { return {sums.pointer<float>(), sums.strides()[0]}; }

}  // namespace

SharedKernels::SharedKernels(Engine& engine, const DicOptions& options)
    : warp(engine, kernels::dic_warp,
           options.spline == DicOptions::Spline::quintic ? "quintic" : "cubic"),
      pattern{
          {{engine,
            DType::f32,
            options.subset,
            0,
            {{weight_plane, weight_plane}, {weight_plane, grey_plane}, {grey_plane, grey_plane}}},
           {engine,
            DType::f32,
            options.subset,
            options.order,
            {{slope_x_plane, weight_plane},
             {slope_y_plane, weight_plane},
             {slope_x_plane, grey_plane},
             {slope_y_plane, grey_plane}}},
           {engine,
            DType::f32,
            options.subset,
            2 * options.order,
            {{slope_x_plane, slope_x_plane},
             {slope_x_plane, slope_y_plane},
             {slope_y_plane, slope_y_plane}}}}},
      warped_greys(
          engine, DType::f32, options.subset, 0,
          {{weight_plane, warped_plane}, {weight_plane, square_plane}, {grey_plane, warped_plane}}),
      warped_slopes(engine, DType::f32, options.subset, options.order,
                    {{slope_x_plane, warped_plane},
                     {slope_y_plane, warped_plane},
                     {slope_x_plane, drift_plane},
                     {slope_y_plane, drift_plane}}) {}

bool SharedEngine::pays(const DicOptions& options, const DicGrid& grid) {
  const double rim = static_cast<double>(options.subset) / grid.step;
  const double overhead = (1 + rim / grid.columns) * (1 + rim / grid.rows);
  return options.tolerance >= 5e-4 && 2 * grid.step <= options.subset &&
         4 * overhead * pass_cost(options.subset, grid.step) < exact_cost(options.subset);
}

SharedEngine::SharedEngine(const Executor& executor, const SharedKernels& kernels,
                           const ReferencePlanes& reference, const Sites& sites, int order)
    : executor_(executor),
      kernels_(kernels),
      reference_(reference),
      sites_(sites),
      places_(executor.engine().allocate<float>({2 * sites.count + widest_vector})),
      pattern_sums_(
          allocate_sums(order == 1 ? PatternSums<float, 1>::count : PatternSums<float, 2>::count)) {
  executor.for_each(sites.count, PlaceSites{sites, places_.pointer<float>()});
  const WindowMoments::Source source{reference.planes};
  int row = 0;
  for (const WindowMoments& moments : kernels.pattern) {
    row = moments(source, source, sites.grid, pattern_sums_, row);
  }
}

int SharedEngine::run(const Matcher& matcher, const Bordered& spline, const Affine& trend) const {
  return matcher.task().order == 1 ? run<1>(matcher, spline, trend)
                                   : run<2>(matcher, spline, trend);
}

template <int Order>
int SharedEngine::run(const Matcher& matcher, const Bordered& spline, const Affine& trend) const {
  Engine& engine = executor_.engine();
  const DicGrid& grid = sites_.grid;
  const Matches matches = matcher.table().matches();
  const Criteria& criteria = matcher.task().criteria;

  // The pixels that lie in some subset.
  const auto last = [&](int first, int count, int size) {
    return std::min(first + (count - 1) * grid.step + sites_.last(), size - 1);
  };
  const int left = std::clamp(grid.left + sites_.first(), 0, spline.width - 1);
  const int top = std::clamp(grid.top + sites_.first(), 0, spline.height - 1);
  const PlaneShape shape{
      warped_planes, last(grid.top, grid.rows, spline.height) + 1 - top,
      round_up(last(grid.left, grid.columns, spline.width) + 1 - left, widest_vector)};
  const Array memory = engine.allocate<float>({shape.elements()});
  const WindowMoments::Source warped{shape.over(memory), left, top};
  const WindowMoments::Source reference{reference_.planes};

  const int rim = sites_.side / 2 / grid.step + 1;
  const Array node_planes =
      engine.allocate<float>({2, grid.rows + 2 * rim, grid.columns + 2 * rim});
  const Nodes nodes{node_planes.pointer<float>(), rim, grid.columns + 2 * rim, grid.rows + 2 * rim};
  const Affine local_trend = trend.moved(left, top);
  const Array trend_terms = engine.copy_to_device(View(&local_trend.of[0][0], {2, 3}));
  const Array sums = allocate_sums(SolveShared<Order>::sums);
  const SolveShared<Order> solve{sites_,
                                 matches,
                                 planes_of(pattern_sums_),
                                 planes_of(sums),
                                 {places_.pointer<float>(), sites_.count},
                                 trend};

  // A pass leaves about a tenth of its own change.
  const float settled = 10 * criteria.tolerance;
  int passes = 0;
  do {
    executor_.for_each(std::int64_t{nodes.columns} * nodes.rows,
                       FillNodes{grid, matches, trend, nodes});
    kernels_.warp(KernelBuffer(spline.bordered(), {-margin - left, -margin - top}),
                  KernelBuffer(reference_.planes, {-left, -top}), KernelBuffer(node_planes),
                  grid.step, left - grid.left + rim * grid.step, top - grid.top + rim * grid.step,
                  KernelBuffer(trend_terms), KernelBuffer(warped.planes));
    const int row = kernels_.warped_greys(reference, warped, grid, sums, 0);
    kernels_.warped_slopes(reference, warped, grid, sums, row);
    executor_.for_each(sites_.count, solve, CALOTYPE_TWIN(engine.profile(), solve_shared, Order));
    ++passes;
  } while (passes < 2 || (passes < most_passes && wants_another_pass(matches, settled)));

  executor_.for_each(sites_.count, JudgeShared<Order>{sites_, matches, planes_of(pattern_sums_),
                                                      nodes, plane_of(spline), criteria, settled});
  return passes;
}

Array SharedEngine::allocate_sums(int count) const {
  return executor_.engine().allocate<float>({count, MatchTable::stride_for(sites_.count)});
}

bool SharedEngine::wants_another_pass(const Matches& matches, float settled) const {
  constexpr int every = 13;
  const Counter unsettled(executor_);
  const int samples = (sites_.count + every - 1) / every;
  executor_.for_each(samples, CountUnsettled{matches, every, settled, unsettled.get()});
  return unsettled.read() * exact_cost(sites_.side) >
         2 * samples * pass_cost(sites_.side, sites_.grid.step);
}

}  // namespace calotype::dic
