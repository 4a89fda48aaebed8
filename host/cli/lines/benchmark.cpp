#include "host/cli/lines/lines.hpp"
#include "host/cli/lines/measures.hpp"
#include "host/cli/lines/workloads.hpp"

namespace calotype::cli {
namespace {

/// For a measurement that fills several rows: the first of them makes it.
template <class Result>
auto measured_once(Result (*measure)(const Context&)) {
  return [measure, kept = std::make_shared<std::optional<Result>>()](const Context& context) {
    if (!*kept) *kept = measure(context);
    return **kept;
  };
}

Compute from_segments(const Context& context) {
  return line_reconstruction(context, south_segments());
}

Compute from_files(const Context& context) {
  return detection_and_reconstruction(context, south_images());
}

Compute from_pixels(const Context& context) {
  return detection_and_reconstruction(context, in_memory(south_images()));
}

Compute in_every_image(const Context& context) {
  return segment_detection(context, in_memory(south_images()));
}

Report south_report(const Context& context) { return lines_from(context, south_images()).report; }

std::vector<TimedRow> timed_rows() {
  using enum Devices;
  const auto times = [](double peer_ms, double must, double goal) {
    return Speedups{.peer_ms = peer_ms, .must = must, .goal = goal, .scalar_peer = true};
  };
  return {
      {{"south-segments", cpu, from_segments}, "Line3D++", times(22043, 60, 150)},
      {{"south-images", cpu, from_files}, "Line3D++", times(9473, 20, 50)},
      {{"detection", cpu, in_every_image, south_views},
       "ELSED",
       Speedups{.peer_ms = 12.3, .must = 1, .goal = 2, .peer_threads = 1}},
      {{"south-segments", cuda, from_segments}, "Line3D++, 16 threads", Limits{6644, 20, 5}},
      {{"south-images", cuda, from_pixels}, "Line3D++, 16 threads", Limits{2930, 60, 15}},
  };
}

std::vector<MeasuredRow> measured_rows() {
  const auto stage = [](const char* name, double peer_ms) {
    const auto measure = [name](const Context& on) { return stage_milliseconds(on, name); };
    return MeasuredRow{name, "ms", measure, "Line3D++ on CUDA", {peer_ms, 2, 0.3}, Devices::cuda};
  };
  const auto block = measured_once(score_on_block);
  const auto south = measured_once(south_report);
  const auto growth = measured_once(growth_with_views);
  const auto precision = [=](const Context& on) { return block(on).precision[0]; };
  const auto recall = [=](const Context& on) { return block(on).recall[0]; };
  const auto length = [=](const Context& on) { return entry_of(south(on).figures, "length"); };
  const auto rms = [=](const Context& on) { return entry_of(south(on).figures, "rms_px"); };
  const auto time = [=](const Context& on) { return growth(on).time_per_view; };
  const auto memory = [=](const Context& on) { return growth(on).memory_per_view; };
  const auto peak = [=](const Context& on) { return growth(on).peak_bytes / 1e9; };
  const auto at_least = [](double peer, double must, double goal) {
    return Limits{.peer = peer, .must = must, .goal = goal, .more_is_better = true};
  };
  const std::string limap = "LIMAP at its best";
  std::vector<MeasuredRow> rows{
      stage("diffusion", 178),
      stage("collinearity", 139),
      {"block-precision", "%", precision, limap, at_least(90.9, 91, 97)},
      {"block-recall", "%", recall, limap, at_least(75.1, 76, 85)},
      {"time-growth", "x", time, "linear", {1, 1.5, 1.1}},
      {"memory-growth", "x", memory, "linear", {1, 1.5, 1.1}},
      {"1040-views-memory", "GB", peak, "the limit", {8, 8}},
  };
  // A length says nothing about another scene.
  if (has_south_building()) {
    rows.insert(rows.begin() + 4, {{"south-length", "", length, limap, at_least(269, 270, 320)},
                                   {"south-rms", "px", rms, limap, {0.25, 0.40, 0.25}}});
  }
  return rows;
}

}  // namespace

Benchmark lines_benchmark() {
  return {timed_rows(),
          measured_rows(),
          {has_south_building()
               ? "lines: south-images decodes the South Building's JPEG files, but not on a GPU."
               : "lines: CALOTYPE_TEST_DATA lacks lines/south, so a synthetic building stands in, "
                 "with no decoding, and the south-length and south-rms rows are left out.",
           "lines: detection is the mean for one of the 26 decoded images of 1024 x 768.",
           "lines: precision and recall are at 5 mm; for them and for length, more is better.",
           "lines: growth is the time or the pools' peak for each of 1,040 views, over 104's."}};
}

}  // namespace calotype::cli
