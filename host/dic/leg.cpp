#include "host/dic/leg.hpp"

#include <algorithm>

#include "runtime/stopwatch.hpp"

namespace calotype::dic {
namespace {

FieldArrays arrays_of(const DicField& field) {
  return {static_cast<DicPoint*>(field.points.data()), static_cast<DicStatus*>(field.status.data()),
          static_cast<float*>(field.curvatures.data())};
}

bool uses_shared_engine(const DicOptions& options, const Layout& layout) {
  return layout.is_grid() && options.engine != DicOptions::Engine::exact &&
         (options.engine == DicOptions::Engine::shared || SharedEngine::pays(options, layout.grid));
}

Criteria criteria_of(const DicOptions& options, const Anchors& anchors) {
  return {.tolerance = static_cast<float>(options.tolerance),
          .iterations = options.iterations,
          .min_zncc = static_cast<float>(options.min_zncc),
          .least_evidence = 9,
          // A square corner of the mask leaves a little less than a quarter.
          .least_pixels =
              std::max(0.15F * options.subset * options.subset, 6.0F * terms_of(options.order)),
          .most_offset = 4,
          // Half a pixel beyond what the noise accounts for, by default.
          .most_misfit = static_cast<float>(3 * anchors.misfit + 2.5 * (1 - options.min_zncc)),
          .most_energy = static_cast<float>(4 * anchors.strength)};
}

}  // namespace

Leg::Leg(const Shared& shared, const Array& image, const View& mask, Layout layout, DicField before)
    : Leg(shared, image,
          mask.empty() ? std::nullopt : std::optional(shared.tools.stages.border(mask, 1)),
          std::move(layout), std::move(before)) {}

Leg::Leg(const Shared& shared, const Array& image, const std::optional<Bordered>& mask,
         Layout layout, DicField before)
    : shared_(shared),
      layout_(std::move(layout)),
      before_(std::move(before)),
      finder_(shared.tools, image, mask ? &*mask : nullptr, layout_.box, shared.options.subset),
      barred_(shared.tools.stages.engine().allocate(DType::u8, {layout_.count()})),
      shares_warps_(uses_shared_engine(shared.options, layout_)) {
  const Plane extent{nullptr, 0, 0, finder_.reference().width, finder_.reference().height};
  shared.tools.executor.for_each(
      layout_.count(),
      BarSites{layout_.sites(shared.options.subset), mask ? plane_of(*mask) : extent,
               static_cast<DicStatus*>(barred_.data())});
  if (mask) cuts_ = {shared.tools.stages.engine(), *mask, layout_.sites(shared.options.subset)};
}

std::int64_t Leg::usable_sites() const {
  const Array statuses = on_host(shared_.tools.stages.engine(), barred_);
  return std::ranges::count(statuses.span<std::uint8_t>(),
                            static_cast<std::uint8_t>(DicStatus::ok));
}

DicField Leg::solve(Frame& frame, const Anchors& anchors, ProgressCounter& progress) {
  const auto& [options, tools, kernels, points] = shared_;
  Stopwatch watch;
  Report report;
  const Sites sites = cuts_.applied_to(layout_.sites(options.subset));
  Matcher matcher(tools.executor,
                  {finder_.reference().plane(), plane_of(frame.spline(0)), frame.is_quintic(0),
                   sites, options.order, criteria_of(options, anchors)});
  matcher.start(anchors.guides(), 2, static_cast<const DicStatus*>(barred_.data()));
  if (shares_warps_) {
    if (!shared_engine_)
      shared_engine_.emplace(tools.executor, kernels, finder_.reference(), sites, options.order);
    report.counts.push_back(
        {"shared_passes", shared_engine_->run(matcher, frame.spline(0), anchors.trend())});
    report.seconds.push_back({"shared", watch.lap()});
  }
  progress.step();
  matcher.solve();
  progress.step();
  if (layout_.is_grid()) {
    matcher.spread(false);
  } else {
    matcher.retry(anchors.guides());
  }
  DicField field = compose(matcher);
  report.seconds.push_back({"exact", watch.lap()});
  report.words.push_back({"engine", shares_warps_ ? "shared" : "exact"});
  if (anchors.repeats) {
    report.warnings.emplace_back(
        "The pattern repeats. Unless its periods differ in detail, a match may be a whole period "
        "out.");
  }
  field.report = std::move(report);
  return field;
}

DicField Leg::compose(const Matcher& matcher) const {
  const auto& [options, tools, kernels, points] = shared_;
  Engine& engine = tools.stages.engine();
  const int count = points.layout.count();
  DicField field{.points = engine.allocate<float>({count, sizeof(DicPoint) / sizeof(float)}),
                 .status = engine.allocate(DType::u8, {count})};
  if (points.layout.is_grid()) field.grid = points.layout.grid;
  if (options.order == 2) field.curvatures = engine.allocate<float>({count, 6});
  const auto run = [&]<int Order>() {
    shared_.tools.executor.for_each(
        count,
        ComposeField<Order>{static_cast<const float*>(shared_.points.listed.data()),
                            shared_.points.layout.sites(0), arrays_of(before_),
                            matcher.task().sites, matcher.table().matches(), arrays_of(field)});
  };
  options.order == 1 ? run.template operator()<1>() : run.template operator()<2>();
  return field;
}

}  // namespace calotype::dic
