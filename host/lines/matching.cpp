#include "host/lines/matching.hpp"

#include <numbers>

#include "cuda/lines/kernels.hpp"
#include "host/common/counter.hpp"
#include "host/common/transfers.hpp"
#include "host/lines/twins.hpp"
#include "kernels/lines.hpp"

namespace calotype::lines {
namespace {

ViewPair pair_of(const Views& views, const std::vector<ViewFrame>& frames, int source, int target) {
  const Vec3 baseline = frames[target].centre - frames[source].centre;
  const Vec3 axis = unit(baseline);
  const ViewPose& pose = views.poses[target];
  const double sine = norm(cross(axis, pose.axes[2]));
  const Vec3 aside = unit(cross(axis, pose.axes[sine > 0.1 ? 2 : 0]));
  const bool sees_epipole = pose.half_view > 1.5 || std::sin(pose.half_view) >= sine || sine <= 0.1;
  const double range = sees_epipole ? std::numbers::pi : std::asin(std::sin(pose.half_view) / sine);
  return {source,
          target,
          baseline.as<float>(),
          cross(aside, axis).as<float>(),
          aside.as<float>(),
          static_cast<float>(range),
          0};
}

}  // namespace

Matching::Matching(const Executor& executor, const Views& views, const SegmentRays& rays,
                   const std::vector<std::vector<int>>& neighbours, const LineOptions& options)
    : executor_(executor), rays_(rays), first_pair_{0} {
  const int knn = options.knn == 0 ? most_knn : options.knn;
  std::int64_t matches = 0;
  for (int view = 0; view < std::ssize(neighbours); ++view) {
    const ViewFrame& frame = rays.frames()[view];
    most_rows_ = std::max(most_rows_, frame.count);
    for (const int other : neighbours[view]) {
      if (norm(rays.frames()[other].centre - frame.centre) == 0) continue;
      pairs_.push_back(pair_of(views, rays.frames(), view, other));
      pairs_.back().matches = matches;
      matches += std::int64_t{frame.count} * (knn + 1);
    }
    first_pair_.push_back(static_cast<int>(pairs_.size()));
  }
  Engine& engine = executor.engine();
  device_pairs_ = upload(engine, pairs_);
  device_first_pair_ = upload(engine, first_pair_);
  estimates_ = engine.allocate<float>({rays.size(), sizeof(Estimate) / sizeof(float)});
  links_ = engine.allocate<Row>({rays.size(), options.neighbours, MatchJob::links_each});
  job_ = {.rays = rays.device(),
          .pairs = static_cast<const ViewPair*>(device_pairs_.data()),
          .first_pair = static_cast<const std::int32_t*>(device_first_pair_.data()),
          .neighbours = options.neighbours,
          .knn = knn,
          .min_overlap = static_cast<float>(options.min_overlap),
          .angle_weight =
              static_cast<float>(180 / (std::numbers::pi * std::numbers::sqrt2 * options.sigma_a)),
          .matches = nullptr,
          .first_match = 0,
          .estimates = static_cast<Estimate*>(estimates_.data()),
          .links = links_.pointer<Row>(),
          .hypotheses = nullptr};
}

std::int64_t Matching::run(ProgressCounter& progress) {
  const Counter hypotheses(executor_);
  job_.hypotheses = hypotheses.get();
  const int batch = executor_.engine().knob(kernels::lines_matching, "batch");
  const std::vector<ViewFrame>& frames = rays_.frames();
  for (int first = 0, end = 0; first < std::ssize(frames); first = end) {
    // The index of each pair takes room for the longest view.
    while (end < std::ssize(frames) && (end - first) * most_rows_ < batch) ++end;
    run_batch(first, end);
    for (int view = first; view < end; ++view) progress.step();
  }
  return hypotheses.read();
}

void Matching::run_batch(int first_view, int end_view) {
  Engine& engine = executor_.engine();
  const int first = first_pair_[first_view];
  const int count = first_pair_[end_view] - first;
  const int first_segment = rays_.frames()[first_view].first;
  const int segments =
      rays_.frames()[end_view - 1].first + rays_.frames()[end_view - 1].count - first_segment;
  if (segments == 0) return;
  const Buffer<Row> matches(
      engine, std::int64_t{end_view - first_view} * most_rows_ * job_.neighbours * (job_.knn + 1));
  MatchJob job = job_;
  job.matches = matches.data();
  job.first_match = count > 0 ? pairs_[first].matches : 0;

  const KernelClock::Span span(engine.clock(), kernels::lines_matching.name, {});
  if constexpr (CALOTYPE_HAS_CUDA) {
    if (executor_.on_gpu()) {
      const int threads = engine.knob(kernels::lines_matching, "threads");
      if (count > 0) launch_matching(engine.gpu(), threads, job, first, count, most_rows_);
      return launch_scoring(engine.gpu(), job, first_segment, segments);
    }
  }
  const Array workspaces =
      engine.allocate<float>({engine.threads().size(), matching_workspace(most_rows_)});
  const auto match = CALOTYPE_TWIN(engine.profile(), match_pair);
  const auto score = CALOTYPE_TWIN(engine.profile(), score_segments);
  engine.threads().parallel_for(count, [&](std::int64_t pair, int worker) {
    match(job, first + static_cast<int>(pair), &workspaces.at<float>(worker), most_rows_);
  });
  engine.threads().parallel_ranges(segments, 256, [&](std::int64_t begin, std::int64_t end) {
    score(job, first_segment + begin, first_segment + end);
  });
}

Array search_along_lines(const Executor& executor, const SegmentRays& rays, const Array* queries,
                         double pixels) {
  Engine& engine = executor.engine();
  const int count = queries != nullptr ? static_cast<int>(queries->rows()) : rays.size();
  const Array listed = queries != nullptr ? engine.on_device(*queries) : Array();
  Array found = engine.allocate<Row>({count, SearchJob::most_found});
  if (count == 0) return found;
  const SearchJob job{rays.device(), static_cast<const LineQuery*>(listed.data()), count,
                      static_cast<float>(pixels), found.pointer<Row>()};
  const KernelClock::Span span(engine.clock(), kernels::lines_matching.name, {});
  if constexpr (CALOTYPE_HAS_CUDA) {
    if (executor.on_gpu()) {
      launch_search(engine.gpu(), job);
      return found;
    }
  }
  const auto search = CALOTYPE_TWIN(engine.profile(), search_lines);
  engine.threads().parallel_ranges(
      count, executor.group_size(),
      [&](std::int64_t begin, std::int64_t end) { search(job, begin, end); });
  return found;
}

}  // namespace calotype::lines
