#include <fmt/format.h>

#include "host/cli/dic/dic.hpp"
#include "host/cli/dic/measures.hpp"
#include "host/cli/dic/workloads.hpp"
#include "host/io/text_input.hpp"
#include "runtime/fail.hpp"

namespace calotype::cli {
namespace {

constexpr const char* truth_file = "dic/s14_L5_truth.csv.gz";

DicOptions dense_grid() { return grid_options(24, 4, 500, 135); }
DicOptions sparse_grid(int order = 1) { return grid_options(24, 16, 125, 34, order); }

/// A table of x and u, with a row for each column of the image.
scenes::Motion read_truth(const std::filesystem::path& path) {
  const std::string text = io::read_text(path);
  io::Words lines(text, "\r\n");
  std::vector<double> shifts;
  for (lines.next(); !lines.done();) {
    io::Words cells(lines.next(), ",");
    cells.next();
    const std::optional<double> u = parse_number<double>(cells.next());
    if (!u) fail(Error::Kind::invalid_input, "{}: a row has no u", path.string());
    shifts.push_back(*u);
  }
  return [shifts](Point2 at) { return Point2{shifts.at(static_cast<std::size_t>(at.x)), 0}; };
}

FieldErrors errors_on(const Context& context, const Sample& sample, const DicOptions& options) {
  Correlator correlator(context, options);
  return errors_of(correlate(correlator, sample.images()), sample.motion);
}

FieldErrors errors_on_sample14(const Context& context) {
  const Sample sample = sample14();
  Correlator correlator(context, sparse_grid());
  if (const auto path = find_test_data(truth_file); path && sample.is_real()) {
    return errors_of(correlate(correlator, sample.images()), read_truth(*path));
  }
  const ImagePair pair = synthetic_pair(sample.width, sample.height, sample.motion);
  return errors_of(correlate(correlator, pair), sample.motion);
}

auto percent_missed(const Sample& sample, const DicOptions& options) {
  return [=](const Context& context) {
    const FieldErrors errors = errors_on(context, sample, options);
    return 100.0 * errors.missed / errors.points;
  };
}

double peak_bytes(const Context& context) {
  const MemoryUse use = context.memory_use();
  return context.device().location.is_host() ? use.peak_host_bytes : use.peak_device_bytes;
}

double bytes_per_pixel(const Context& context) {
  constexpr double allowed_per_point = 300;
  const ImagePair pair = sample14().images();
  Correlator correlator(context, dense_grid());
  const std::int64_t points = correlate(correlator, pair).points.rows();
  return (peak_bytes(context) - allowed_per_point * points) / pair.reference.size();
}

double growth_with_frames(const Context& context) {
  const ImagePair pair = open_hole().images();
  Correlator correlator(context);
  correlator.start(pair.reference);
  double after_four = 0;
  for (int frame = 1; frame <= 60; ++frame) {
    correlator.run(frame % 2 == 1 ? pair.frame : pair.reference);
    if (frame == 4) after_four = peak_bytes(context);
  }
  return peak_bytes(context) / after_four;
}

std::vector<TimedRow> timed_rows() {
  using enum Devices;
  const TrackOptions as_the_peer{.criterion = TrackOptions::Criterion::ssd,
                                 .update = TrackOptions::Update::forward,
                                 .guess = TrackOptions::Guess::null};
  const auto w1 = correlation(open_hole(), grid_options(30, 2, 100, 300));
  const auto w2 = correlation(sample14(), dense_grid());
  const auto w1s = tracking(open_hole(), subset_rectangles(30, 20, 10, 30), as_the_peer);
  const auto w4 = tracking(sample14(), {Rectangle{24, 24, 2024, 564}}, as_the_peer);
  const auto times = [](double peer_ms, double must, double goal) {
    return Speedups{.peer_ms = peer_ms, .must = must, .goal = goal, .scalar_peer = true};
  };
  return {
      {{"W1", cpu, w1}, "OpenCorr", times(1620, 15, 60)},
      {{"W2", cpu, w2}, "OpenCorr", times(2698, 25, 100)},
      {{"W3", cpu, correlation(sample14(), sparse_grid())}, "OpenCorr", times(222, 8, 15)},
      {{"W3q", cpu, correlation(sample14(), sparse_grid(2))}, "OpenCorr", times(405, 6, 12)},
      {{"W1s", cpu, w1s}, "correlation", times(228, 10, 20)},
      {{"W4", cpu, w4}, "correlation", times(297, 10, 20)},
      {{"W2", cuda, w2}, "OpenCorr, 16 threads", Limits{573, 4, 0.5}},
      {{"W1s", cuda, w1s}, "correlation on CUDA", Limits{232, 2, 0.3}},
      {{"W4", cuda, w4}, "correlation on CUDA", Limits{4, 2, 0.5}},
  };
}

std::vector<MeasuredRow> measured_rows() {
  constexpr double peer_rms = 0.01269;  // 0.0137 in u and 0.0116 in v, pooled.
  const auto rms = [](const Context& on) { return errors_on_sample14(on).rms; };
  const auto lost = [](const Context& on) -> double { return errors_on_sample14(on).missed; };
  const auto bias = [](const Context& on) {
    return errors_on(on, sample5(), grid_options(32, 16, 29, 29)).bias;
  };
  const auto turn = percent_missed(turned_plate(), grid_options(96, 10, 33, 33));
  const auto stretch = percent_missed(stretched_strip(), grid_options(30, 10, 56, 25));
  return {
      {"s14-error", "px", rms, "OpenCorr", {peer_rms, 1.03 * peer_rms}},
      {"s14-missed", "pts", lost, "OpenCorr", {216, 0}},
      {"s5-bias", "px", bias, "OpenCorr", {0.0024, 0.001, 0.0002}},
      {"rot170-missed", "%", turn, "OpenCorr", {100, 1, 0}},
      {"stretch30-missed", "%", stretch, "OpenCorr", {94, 1, 0}},
      {"W2-memory", "B", bytes_per_pixel, "the limit", {100, 100}},
      {"60-frames-memory", "x", growth_with_frames, "the limit", {1, 1}},
  };
}

std::string note_on_inputs() {
  std::vector<std::string> absent;
  for (const Sample& sample :
       {open_hole(), sample14(), sample5(), turned_plate(), stretched_strip()}) {
    if (!sample.is_real()) absent.push_back(sample.frame_file);
  }
  if (!find_test_data(truth_file)) absent.emplace_back(truth_file);
  if (absent.empty()) return "dic: the images are the DIC Challenge's and OpenCorr's.";
  return fmt::format("dic: synthetic speckles stand in where CALOTYPE_TEST_DATA lacks {}.",
                     fmt::join(absent, ", "));
}

}  // namespace

Benchmark dic_benchmark() {
  return {timed_rows(),
          measured_rows(),
          {note_on_inputs(),
           "dic: each run prepares the reference and solves one frame, host memory to host memory.",
           "dic: a point is missed unless it is valid and within 0.5 px of the truth.",
           "dic: memory is bytes a pixel beyond 300 a point; and the peak of 60 frames over 4's."}};
}

}  // namespace calotype::cli
