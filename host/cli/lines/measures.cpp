#include "host/cli/lines/measures.hpp"

#include "host/cli/common/benchmark.hpp"
#include "runtime/median.hpp"
#include "runtime/stopwatch.hpp"

namespace calotype::cli {

scenes::BlockScore score_on_block(const Context& context) {
  const scenes::BlockScene scene;
  return scenes::score_block(scene, lines_from(context, photographs_of(scene)).lines, {0.005});
}

double stage_milliseconds(const Context& context, std::string_view stage) {
  const Compute compute =
      line_reconstruction(context, south_segments(), {.collinearity = 2, .diffusion = true});
  compute({});
  std::vector<double> seconds(15);
  for (double& one : seconds) one = entry_of(compute({}).report.seconds, stage);
  return 1e3 * median(seconds);
}

Growth growth_with_views(const Context& context) {
  constexpr int few = 4;
  constexpr int many = 40;
  const PosedPhotographs photographs = south_images();
  // A context of its own keeps the detector's memory out of the peak.
  SegmentDetector detector{Context(context.device())};
  const PosedSegments scene{photographs.model, detect_segments(detector, photographs)};
  const auto seconds_and_bytes = [&](int copies) {
    const Compute compute = line_reconstruction(context, far_copies(scene, copies));
    compute({});
    const Stopwatch watch;
    compute({});
    return std::pair(watch.seconds(), peak_pool_bytes(context));
  };
  const auto [small_seconds, small_bytes] = seconds_and_bytes(few);
  const auto [seconds, bytes] = seconds_and_bytes(many);
  return {seconds / small_seconds * few / many, bytes / small_bytes * few / many, bytes};
}

}  // namespace calotype::cli
