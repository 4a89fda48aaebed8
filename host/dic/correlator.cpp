// The dic pipeline: the frames of a series in order, and when its reference moves on.
#include <algorithm>
#include <numeric>

#include "calotype/dic.hpp"

#include "host/dic/leg.hpp"
#include "host/dic/options.hpp"
#include "runtime/fail.hpp"
#include "runtime/stopwatch.hpp"

namespace calotype {
namespace {

using namespace dic;

/// The last frame that matched well, and so could be the next reference.
struct Candidate {
  Array image;
  Anchors anchors;
  int number;
  /// Kept if it will surely be needed.
  std::optional<DicField> field = {};
};

/// All that one frame hands to the next.
struct Series {
  std::shared_ptr<Leg> leg;
  int reference_number = 0;
  int frames = 0;
  History history = {};
  std::optional<Candidate> candidate = {};
  /// The share of the anchors that matched well when the leg was young.
  double health = 0;
};

DicField transfer(DicField field, const std::function<Array(const Array&)>& move) {
  for (Array* array : {&field.points, &field.status, &field.curvatures}) {
    if (!array->empty()) *array = move(*array);
  }
  return field;
}

void count_statuses(std::span<const std::uint8_t> statuses, Report& report) {
  std::array<std::int64_t, dic_status_count> tally{};
  // Most are ok, and one counter for them all would be a chain of stores.
  for (const std::uint8_t status : statuses) {
    if (status != static_cast<std::uint8_t>(DicStatus::ok)) ++tally[status];
  }
  tally[static_cast<int>(DicStatus::ok)] =
      std::ssize(statuses) - std::reduce(tally.begin(), tally.end());
  report.counts.insert(report.counts.begin(), {"points", std::ssize(statuses)});
  for (int status = 0; status < dic_status_count; ++status) {
    report.counts.insert(report.counts.begin() + 1 + status,
                         {name_of(static_cast<DicStatus>(status)), tally[status]});
  }
  const std::int64_t unmatched = report.count("low_correlation") + report.count("not_converged");
  if (report.count("ok") == 0) {
    report.warnings.emplace_back(
        "No point is valid. Check that both images show the same speckled surface.");
  } else if (unmatched > report.count("ok")) {
    report.warnings.emplace_back(
        "Most points have no good match. For noisy images, try a prefilter of 1 or a lower "
        "min_zncc. Pixels that are not finite also do this.");
  }
}

}  // namespace

class Correlator::Plan {
 public:
  Plan(const Context& context, DicOptions options)
      : context_(context),
        engine_(context.engine()),
        options_(std::move(options)),
        tools_(engine_, options_.prefilter, options_.spline == DicOptions::Spline::quintic),
        kernels_(engine_, options_) {}

  Engine& engine() const { return engine_; }
  const DicOptions& options() const { return options_; }

  void start(const View& reference, const DicRegion& region) {
    series_.reset();
    require_frame(reference, "the reference");
    width_ = static_cast<int>(reference.columns());
    height_ = static_cast<int>(reference.rows());
    const bool masked = region.mask.rank() > 0;
    if (masked) require_frame(region.mask, "the mask", width_, height_);
    points_ = points_of(engine_, options_, region.points, width_, height_);
    mask_ = masked && options_.reference != DicOptions::Reference::first
                ? host_copy(engine_, region.mask)
                : Array();

    auto leg = std::make_shared<Leg>(shared(), engine_.on_device(reference),
                                     masked ? engine_.on_device(region.mask) : Array(),
                                     points_.layout, DicField{});
    if ((masked || region.points.rank() > 0 || !fits(points_.layout.box)) &&
        leg->usable_sites() == 0) {
      fail(Error::Kind::invalid_input,
           "the region is empty: no point {}has its subset of {} pixels within the reference",
           masked ? "is on the mask and " : "", options_.subset);
    }
    dense_ = leg->shares_warps();
    series_ = Series{std::move(leg)};
  }

  std::optional<DicField> step(const View& image, bool wanted, const Progress& callback) {
    if (!series_)
      fail(Error::Kind::invalid_input, "a series needs its reference first: call start");
    require_frame(image, "the frame", width_, height_);
    ProgressCounter progress(callback, 4);
    Stopwatch watch;
    Series series = *series_;
    const bool fixed = options_.reference == DicOptions::Reference::first;
    const Array pixels = fixed ? engine_.on_device(image) : engine_.copy_to_device(image);
    Frame frame(tools_.stages, tools_.preparation, pixels);
    const double prepare_seconds = watch.lap();

    const Anchors anchors = follow(series, frame);
    const double start_seconds = watch.lap();
    progress.step();
    std::optional<DicField> field;
    if (wanted) field = series.leg->solve(frame, anchors, progress);
    progress.step();

    ++series.frames;
    series.history = series.history.then(engine_, anchors);
    if (!fixed) consider_as_reference(series, {pixels, anchors, series.frames}, field);
    if (field) {
      Report& report = field->report;
      report.seconds.insert(report.seconds.begin(),
                            {{"prepare", prepare_seconds}, {"start", start_seconds}});
      report.counts.push_back({"reference_frame", series.reference_number});
      field = deliver(std::move(*field), image.location());
    }
    series_ = std::move(series);
    return field;
  }

 private:
  Leg::Shared shared() const { return {options_, tools_, kernels_, points_}; }

  bool fits(const Box& box) const {
    const int side = options_.subset;
    return std::min(box.x0, box.y0) >= side / 2 && box.x0 + side - side / 2 <= width_ &&
           box.y0 + side - side / 2 <= height_;
  }

  /// Somewhat above the points' own limit, so that the reference moves on before they are lost.
  Standard standard_for(const Anchors& anchors) const {
    return {options_.min_zncc + 0.3 * (1 - options_.min_zncc),
            2 * anchors.misfit + 1.5 * (1 - options_.min_zncc)};
  }
  double health_of(const Anchors& anchors) const {
    return anchors.share_above(standard_for(anchors));
  }

  /// An anchor or two at the specimen's rim come and go by chance.
  bool has_decayed(const Series& series, const Anchors& anchors) const {
    const double slack = std::clamp(2.5 / std::max(anchors.textured, 1), 0.03, 0.3);
    return health_of(anchors) < series.health - slack;
  }

  /// Finds the frame's anchors, against a newer reference if that is asked for or does better.
  Anchors follow(Series& series, Frame& frame) {
    if (options_.reference == DicOptions::Reference::previous && series.candidate)
      series = moved_on(series);
    Anchors anchors = series.leg->find_anchors(frame, series.history);
    if (!series.candidate || !has_decayed(series, anchors)) return anchors;

    Series newer = moved_on(series);
    Anchors again = newer.leg->find_anchors(frame, newer.history);
    // What the newer reference hides, as a passing hand does, would be lost for good.
    const double kept =
        series.candidate->anchors.share_through(options_.min_zncc, again, standard_for(again));
    if (std::min(health_of(again), kept) <= (health_of(anchors) + series.health) / 2)
      return anchors;
    series = std::move(newer);
    return again;
  }

  void consider_as_reference(Series& series, Candidate frame,
                             const std::optional<DicField>& field) {
    const double health = health_of(frame.anchors);
    // A spoilt frame would lose its points for good. Damage that a newer reference does not mend,
    // such as a crack, lowers the standard instead.
    if (frame.anchors.trusted == 0 || health < 0.5 * series.health) return;
    series.health = has_decayed(series, frame.anchors) ? health : std::max(series.health, health);
    if (field && options_.reference == DicOptions::Reference::previous) {
      frame.field =
          transfer(*field, [&](const Array& array) { return engine_.copy_to_device(array); });
    }
    series.candidate = std::move(frame);
  }

  Series moved_on(const Series& series) {
    const Candidate& candidate = *series.candidate;
    DicField before;
    if (candidate.field) {
      before = *candidate.field;
    } else {
      const Progress none;
      ProgressCounter uncounted(none, 1);
      Frame frame(tools_.stages, tools_.preparation, candidate.image);
      before = series.leg->solve(frame, candidate.anchors, uncounted);
    }
    const DicField field =
        transfer(before, [&](const Array& array) { return on_host(engine_, array); });
    const Array mask = mask_.empty() ? Array() : moved_mask(engine_, mask_, field, options_.subset);
    Series next{.leg = std::make_shared<Leg>(
                    shared(), candidate.image, mask.empty() ? mask : engine_.on_device(mask),
                    moved_layout(engine_, field, dense_, width_, height_), before),
                .reference_number = candidate.number,
                .frames = series.frames,
                .health = series.health};
    // From one frame to the next the same step is the best guess.
    if (candidate.number == series.reference_number + 1) next.history.expected = candidate.anchors;
    next.history.last.doubtful = series.history.last.doubtful;
    return next;
  }

  DicField deliver(DicField field, Location location) {
    if (location != engine_.location()) {
      field =
          transfer(field, [&](const Array& array) { return engine_.queue_copy_to_host(array); });
      engine_.synchronize();
    }
    count_statuses(on_host(engine_, field.status).span<const std::uint8_t>(), field.report);
    return field;
  }

  Context context_;
  Engine& engine_;
  DicOptions options_;
  Toolkit tools_;
  SharedKernels kernels_;
  int width_ = 0;
  int height_ = 0;
  Points points_;
  /// On the host, if the reference may move.
  Array mask_;
  bool dense_ = false;
  std::optional<Series> series_;
};

Correlator::Correlator(const Context& context, const DicOptions& options) {
  const Engine::Scope scope(context.engine());
  plan_ = std::make_unique<Plan>(context, resolved(options));
}

Correlator::Correlator(Correlator&&) noexcept = default;
Correlator& Correlator::operator=(Correlator&&) noexcept = default;
Correlator::~Correlator() = default;

void Correlator::start(const View& reference, const DicRegion& region) {
  const Engine::Scope scope(plan_->engine());
  plan_->start(reference, region);
}

DicField Correlator::run(const View& frame, const Progress& progress) {
  const Engine::Scope scope(plan_->engine());
  return *plan_->step(frame, true, progress);
}

void Correlator::skip(const View& frame) {
  const Engine::Scope scope(plan_->engine());
  plan_->step(frame, false, {});
}

const DicOptions& Correlator::options() const { return plan_->options(); }

}  // namespace calotype
