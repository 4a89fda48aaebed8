#include <algorithm>

#include "host/cli/edges/edges.hpp"
#include "host/cli/edges/frames.hpp"
#include "host/cli/edges/measures.hpp"
#include "host/io/edges/read.hpp"

namespace calotype::cli {
namespace {

constexpr const char* edgels_file = "edges/camera.toed.txt.gz";
constexpr std::int64_t photograph_edgels = 38471;

constexpr FrameSize small{481, 321};

auto host_to_host(FrameSize size, const EdgeOptions& options = {}) {
  return [=](const Context& context) { return detection(context, frame(size), options); };
}

Compute curvelets(const Context& context) {
  const auto path = find_test_data(edgels_file);
  // A frame of twice the photograph's height has edgels enough.
  const FrameSize size{photograph_side, path ? photograph_side : 2 * photograph_side};
  const Array all = path ? io::read_toed_edgels(*path, DType::f32)
                         : EdgeDetector(context).run(frame(size)).edgels;
  const Array edgels = all.first(std::min(all.rows(), photograph_edgels));
  const auto detector = std::make_shared<EdgeDetector>(context, EdgeOptions{.curvelets = true});
  return
      [=](const Progress&) { return outcome_of(detector->group(edgels, size.width, size.height)); };
}

/// The most that the pools held during a run, less the image and the results.
double working_megabytes(const Context& context) {
  const Array image = context.copy_to_device(frame(ultra_hd));
  const Outcome outcome = detection(context, image)({});
  const MemoryUse use = context.memory_use();
  double bytes = image.location().is_host() ? use.peak_host_bytes : use.peak_device_bytes;
  bytes -= image.bytes();
  for (const Array& array : outcome.arrays) bytes -= array.bytes();
  return bytes / 1e6;
}

}  // namespace

Benchmark edges_benchmark() {
  using enum Devices;
  const std::string original = "Third-Order-Edge-Detector";
  const std::string grouping = "Curvelet_Construction_on_GPU";
  const auto against_original = [](double peer_ms) {
    return Speedups{.peer_ms = peer_ms, .must = 200, .goal = 400, .scalar_peer = true};
  };
  Benchmark table;
  table.timed = {
      {{"481x321", cpu, host_to_host(small)}, original, against_original(212)},
      {{"1080p", cpu, host_to_host(full_hd)}, original, against_original(2957)},
      {{"4k", cpu, host_to_host(ultra_hd)}, original, against_original(11988)},
      {{"1080p-contours", cpu, host_to_host(full_hd, {.contours = true})},
       "Canny/Devernay",
       Speedups{.peer_ms = 272, .must = 4, .goal = 10, .peer_threads = 1}},
      {{"curvelets", cpu, curvelets}, grouping, Speedups{.peer_ms = 1027, .must = 10, .goal = 35}},
      {{"1080p-resident", cuda, resident_detection(full_hd)}, original, Limits{4.49, 0.22, 0.08}},
      {{"4k-resident", cuda, resident_detection(ultra_hd)}, original, Limits{18.5, 0.9, 0.25}},
      {{"1080p", cuda, host_to_host(full_hd)}, original, Limits{58.8, 1.2, 0.3}},
      {{"4k", cuda, host_to_host(ultra_hd)}, original, Limits{228, 4.5, 0.9}},
      {{"curvelets", cuda, curvelets}, grouping, Limits{5.7, 2.8, 0.6}},
  };
  table.measured = {
      {"line-error",
       "px",
       [](const Context& context) { return errors_on_lines(context).pixels; },
       original + " less its offset",
       {0.0065, 0.0035, 0.0024}},
      {"disc-error",
       "px",
       [](const Context& context) { return errors_on_discs(context).pixels; },
       original + " less its offset",
       {0.203, 0.02, 0.008}},
      {"4k-memory", "MB", working_megabytes, original, {4000, 64}},
  };
  table.notes = {
      find_test_data(photograph_file)
          ? "edges: the frames are camera.pgm, tiled by mirroring."
          : "edges: the frames are synthetic, since CALOTYPE_TEST_DATA has no edges/camera.pgm.",
      find_test_data(edgels_file)
          ? "edges: the curvelets group the original detector's edgels of camera.pgm."
          : "edges: the curvelets group edgels detected here, for want of camera.toed.txt.gz.",
      "edges: the memory is what a run holds beyond its image and its results.",
  };
  return table;
}

}  // namespace calotype::cli
