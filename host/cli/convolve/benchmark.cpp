#include <cmath>

#include "host/cli/convolve/convolve.hpp"
#include "host/cli/convolve/workloads.hpp"
#include "host/io/convolve/exposure.hpp"
#include "host/scenes/kernels.hpp"
#include "host/scenes/star_field.hpp"

namespace calotype::cli {
namespace {

constexpr const char* exposure_file = "convolve/hsc_calexp.fits";
constexpr std::int64_t side = 4096;

KernelModel kernel_b() { return scenes::matching_kernel(0, side - 1); }

MaskedImage exposure() {
  const auto path = find_test_data(exposure_file);
  if (!path) return scenes::star_field({.width = 200, .height = 200}).reference;
  ThreadPool alone(1);
  return io::read_exposure({.image = {*path}}, alone);
}

/// The worst pixel against sums in double, relative to the sum of its terms' sizes.
double worst_error(const Context& context, bool of_variance) {
  const MaskedImage input = exposure();
  const KernelModel model = kernel_b();
  const Convolved result = Convolver(context, model, {.normalize = false}).run(input.view());
  const View& source = of_variance ? input.variance : input.image;
  const View& found = of_variance ? result.variance : result.image;
  double worst = 0;
  for (int y = 0; y + model.height <= source.rows(); ++y) {
    for (int x = 0; x + model.width <= source.columns(); ++x) {
      double sum = 0;
      double size = 0;
      for (int tap = 0;
           const double k : model.at(static_cast<double>(input.x0 + x + model.left()),
                                     static_cast<double>(input.y0 + y + model.top()))) {
        const double term = (of_variance ? k * k : k) *
                            source.at<float>(y + tap / model.width, x + tap % model.width);
        sum += term;
        size += std::abs(term);
        ++tap;
      }
      worst = std::max(worst,
                       std::abs(found.at<float>(y + model.top(), x + model.left()) - sum) / size);
    }
  }
  return worst;
}

scenes::DifferenceScores scores(const Context& context) {
  const scenes::StarField field = scenes::star_field();
  const Subtraction result =
      Subtractor(context, {.decorrelate = false}).run(field.science.view(), field.reference.view());
  return scenes::score_difference(field, result.difference.image);
}

/// The most that the pools held, over the size of so many masked images.
auto memory_in_frames(const Prepare& prepare, int frames) {
  return [=](const Context& context) {
    prepare(context)({});
    const MemoryUse use = context.memory_use();
    const auto peak = static_cast<double>(
        context.device().location.is_host() ? use.peak_host_bytes : use.peak_device_bytes);
    return peak / (frames * side * side * (2 * sizeof(float) + sizeof(std::uint16_t)));
  };
}

}  // namespace

Benchmark convolve_benchmark() {
  using enum Devices;
  const std::string study = "the Halide study";
  const auto a = [](int runs) {
    return resident_convolution(2048, 1489, scenes::five_gaussians(), {}, runs);
  };
  constexpr int queued = 20;
  const Prepare b = resident_convolution(side, side, kernel_b(), {.normalize = false});
  Benchmark table;
  table.timed = {
      {{"A", cpu, a(1)}, study, Speedups{.peer_ms = 7.65, .must = 2, .goal = 3}},
      {{"B", cpu, b}, study, Speedups{.peer_ms = 342, .must = 2, .goal = 2.8}},
      {{"C-files", cpu, subtraction_of_files(side)},
       "hotpants",
       Speedups{.peer_ms = 12805, .must = 15, .goal = 30, .scalar_peer = true}},
      {{"A-resident", cuda, a(queued), queued}, study, Limits{0.079, 0.039, 0.025}},
      {{"B-resident", cuda, b}, study, Limits{10.7, 2.1, 0.8}},
      {{"C-resident", cuda, resident_subtraction(side, {.decorrelate = false})},
       "SFFT",
       Limits{279, 28, 5}},
  };
  table.measured = {
      {"image-error",
       "ppm",
       [](const Context& on) { return 1e6 * worst_error(on, false); },
       "lsst/afw",
       {1.8, 1.8}},
      {"variance-error",
       "ppm",
       [](const Context& on) { return 1e6 * worst_error(on, true); },
       "lsst/afw",
       {2.3, 2.3}},
      {"C-score",
       "",
       [](const Context& on) { return scores(on).all; },
       "hotpants",
       {1.0079, 1.0074, 1.0064}},
      {"C-score-bright",
       "",
       [](const Context& on) { return scores(on).bright; },
       "hotpants",
       {1.101, 1.05, 1.015}},
      {"B-memory", "x", memory_in_frames(b, 2), "SFFT", {30, 2}},
      {"C-memory", "x", memory_in_frames(resident_subtraction(side, {}), 3), "SFFT", {20, 2}},
  };
  table.notes = {
      find_test_data(exposure_file)
          ? "convolve: the errors are of kernel B on hsc_calexp.fits."
          : "convolve: the errors are of kernel B on a synthetic frame, since CALOTYPE_TEST_DATA "
            "has no convolve/hsc_calexp.fits.",
      "convolve: A-resident queues 20 runs for each wait, since one is as short as a wait.",
      "convolve: C is timed and scored without decorrelation, which its peers lack.",
      "convolve: memory is in multiples of the input and output planes; C's with decorrelation.",
  };
  return table;
}

}  // namespace calotype::cli
