// The lines pipeline from 2D segments on: its stages in order.
#include <algorithm>

#include "calotype/lines.hpp"

#include "host/common/transfers.hpp"
#include "host/lines/clustering.hpp"
#include "host/lines/extraction.hpp"
#include "host/lines/graph.hpp"
#include "host/lines/matching.hpp"
#include "host/lines/neighbours.hpp"
#include "host/lines/verification.hpp"
#include "kernels/lines.hpp"
#include "runtime/checked_options.hpp"
#include "runtime/fail.hpp"
#include "runtime/median.hpp"
#include "runtime/stopwatch.hpp"

namespace calotype {
namespace {

using namespace lines;

void report_pose_error(const SfmModel& model, const LineOptions& options, Report& report) {
  double sum = 0;
  double count = 0;
  for (const ScenePoint& point : model.points) {
    if (const bool known = point.error >= 0 && std::isfinite(point.error); !known) continue;
    sum += point.error;
    ++count;
  }
  if (count == 0) return;
  const double error = sum / count;
  report.figures.push_back({"sfm_error_px", error});
  if (error > 50) {
    report.warnings.push_back(
        fmt::format("The model's points miss their images by {:.0f} px on average. An NVM or "
                    "Bundler model needs the image size at which it was made.",
                    error));
  } else if (options.sigma_p > 0 && options.sigma_p < 2 * error) {
    report.warnings.push_back(
        fmt::format("The model's points miss their images by {:.2g} px on average, so its poses "
                    "may be loose: try a sigma_p of {:.2g}.",
                    error, 3 * error));
  }
}

void report_emptied_stage(Report& report) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 8> advice{{
      {"segments", "the images show no straight edges. Try a lower threshold."},
      {"pairs", "no two images look at the same scene from different places."},
      {"hypotheses",
       "no segment meets another between its epipolar lines. Check that the poses belong to these "
       "images."},
      {"estimates",
       "no three images agree on a segment. The poses must come from an SfM model of these images; "
       "if they are loose, raise sigma_p."},
      {"edges",
       "the segments' estimates do not agree with each other. Check the poses, or raise sigma_p."},
      {"clusters",
       "no group of segments spans enough images. Try a lower min_views, or more neighbours."},
      {"tracks", "no group of segments fits one line. Check the poses, or raise sigma_p."},
      {"lines", "no stretch of a line is seen by enough images. Try a lower min_views."},
  }};
  for (const auto& [stage, cause] : advice) {
    if (report.count(stage) > 0) continue;
    report.words.push_back({"emptied", std::string(stage)});
    report.warnings.push_back(fmt::format("There are no {}: {}", stage, cause));
    return;
  }
}

}  // namespace

class LineReconstructor::Plan {
 public:
  Plan(const Context& context, const LineOptions& options)
      : context_(context),
        engine_(context.engine()),
        options_(options),
        executor_(engine_, kernels::lines_matching) {}

  Engine& engine() const { return engine_; }
  const LineOptions& options() const { return options_; }

  Lines run(const SfmModel& model, std::span<const Segments> segments, const Progress& callback) {
    Lines result;
    Report& report = result.report;
    watch_.lap();
    Views views(model, segments, report);
    report_pose_error(model, options_, report);
    const SegmentRays rays(engine_, views, segments, options_);
    if (views.depth == 0) views.depth = sound_depth(views, rays);
    const auto neighbours = choose_neighbours(engine_.threads(), model, views, options_.neighbours);
    Matching matching(executor_, views, rays, neighbours, options_);
    report.counts = {{"images", std::ssize(views.poses)},
                     {"segments", rays.usable()},
                     {"pairs", matching.pairs()}};
    lap(report, "views");

    ProgressCounter progress(callback, std::ssize(views.poses) + 2);
    report.counts.push_back({"hypotheses", matching.run(progress)});
    const Array found = on_host(engine_, matching.estimates());
    const std::span estimates(static_cast<const Estimate*>(found.data()), rays.size());
    report.counts.push_back(
        {"estimates", std::ranges::count_if(
                          estimates, [](const Estimate& estimate) { return estimate.score > 0; })});
    lap(report, "matching");

    const Array edges = link(matching, rays, report);
    const TrackFitter fitter(views, rays);
    std::vector<Track> tracks =
        cluster(engine_.threads(), edges.span<const Item>(),
                {rays.host(), estimates.data(), matching.job().angle_weight}, rays.size(), fitter,
                options_.refine ? 3 : options_.min_views);
    report.counts.insert(report.counts.end(),
                         {{"edges", edges.size()}, {"clusters", std::ssize(tracks)}});
    lap(report, "clustering");
    progress.step();

    const double tolerance =
        Verification(executor_, fitter, rays, neighbours, options_).run(tracks, estimates);
    lap(report, "verification");
    result.lines = extract(engine_.threads(), tracks, fitter, segments, options_, report);
    report.counts.insert(report.counts.end(),
                         {{"tracks", std::ssize(tracks)}, {"lines", std::ssize(result.lines)}});
    report.figures.push_back({"tolerance_px", tolerance});
    if (result.lines.empty()) report_emptied_stage(report);
    lap(report, "extraction");
    progress.step();
    return result;
  }

 private:
  /// For a model without points: the median depth of the surest estimates in a few views, or 0.
  double sound_depth(const Views& views, const SegmentRays& rays) {
    constexpr int probes = 4;
    LineOptions options = options_;
    options.neighbours = 16;
    const int count = static_cast<int>(views.poses.size());
    std::vector<std::vector<int>> neighbours(count);
    for (int k = 0; k < probes; ++k) {
      const int view = count * (2 * k + 1) / (2 * probes);
      neighbours[view] = near_and_far(views, view, options.neighbours);
    }
    Matching matching(executor_, views, rays, neighbours, options);
    const Progress none;
    ProgressCounter uncounted(none, 1);
    matching.run(uncounted);
    const Array found = on_host(engine_, matching.estimates());
    std::vector<Estimate> estimates;
    std::ranges::copy_if(std::span(static_cast<const Estimate*>(found.data()), rays.size()),
                         std::back_inserter(estimates),
                         [](const Estimate& estimate) { return estimate.score > 0; });
    if (estimates.empty()) return 0;
    std::ranges::sort(estimates, std::greater{}, &Estimate::score);
    std::vector<double> depths(estimates.size() / 4 + 1);
    std::ranges::transform(std::span(estimates).first(depths.size()), depths.begin(),
                           [](const Estimate& estimate) { return estimate.depths[0]; });
    // Rounded, so that devices choose the same neighbours.
    return std::exp2(std::round(4 * std::log2(median(depths))) / 4);
  }

  /// The edges of the affinity graph on the host, strongest first.
  Array link(const Matching& matching, const SegmentRays& rays, Report& report) {
    Array partners;
    if (options_.collinearity) {
      partners = search_along_lines(executor_, rays, nullptr, *options_.collinearity);
      lap(report, "collinearity");
    }
    const Graph graph = build_graph(executor_, matching.job(), rays.size(),
                                    static_cast<const Row*>(partners.data()));
    lap(report, "affinity");
    if (options_.diffusion) {
      diffuse(executor_, graph, rays.size());
      lap(report, "diffusion");
    }
    return strongest_first(executor_, graph);
  }

  void lap(Report& report, std::string_view stage) {
    engine_.synchronize();
    report.seconds.push_back({stage, watch_.lap()});
  }

  Context context_;
  Engine& engine_;
  LineOptions options_;
  Executor executor_;
  Stopwatch watch_;
};

LineReconstructor::LineReconstructor(const Context& context, const LineOptions& options) {
  const LineOptions checked = in_range(options);
  if (options.sigma_p >= 0 && options.sigma_p < 0.1) {
    fail(Error::Kind::invalid_option,
         "sigma_p must be at least 0.1 pixels, or negative for the model's units");
  }
  plan_ = std::make_unique<Plan>(context, checked);
}

LineReconstructor::LineReconstructor(LineReconstructor&&) noexcept = default;
LineReconstructor& LineReconstructor::operator=(LineReconstructor&&) noexcept = default;
LineReconstructor::~LineReconstructor() = default;

Lines LineReconstructor::run(const SfmModel& model, std::span<const Segments> segments,
                             const Progress& progress) {
  const Engine::Scope scope(plan_->engine());
  return plan_->run(model, segments, progress);
}

const LineOptions& LineReconstructor::options() const { return plan_->options(); }

}  // namespace calotype
