#include "host/cli/dic/workloads.hpp"

#include <fmt/core.h>

#include <cmath>

#include "host/cli/common/benchmark.hpp"
#include "host/io/image.hpp"

namespace calotype::cli {

bool Sample::is_real() const {
  return find_test_data(reference_file) && find_test_data(frame_file);
}

ImagePair Sample::images() const {
  const auto reference = find_test_data(reference_file);
  const auto frame = find_test_data(frame_file);
  if (reference && frame) return {io::read_image(*reference), io::read_image(*frame)};
  return synthetic_pair(width, height, motion);
}

Sample open_hole() {
  return {"dic/oht_00.png", "dic/oht_04.png", 280, 900,
          [](Point2 at) { return Point2{-0.3 - 0.0007 * at.x, -4.2 + 0.0022 * at.y}; }};
}

Sample sample5() {
  return {"dic/s5_ref.png", "dic/s5_shift010.png", 512, 512,
          [](Point2) { return Point2{0.1, 0.1}; }};
}

Sample sample14() {
  return {"dic/s14_ref.png", "dic/s14_L5.png", 2048, 589,
          [](Point2 at) { return Point2{0.1 * std::sin(1.57e-5 * at.x * at.x), 0}; }};
}

Sample turned_plate() {
  return {"dic/rot_000.png", "dic/rot_170.png", 512, 512, scenes::rigid_motion({256, 256}, -170)};
}

Sample stretched_strip() {
  return {"dic/stretch_00.png", "dic/stretch_30.png", 800, 301,
          [](Point2 at) { return Point2{0.3 * at.x, -0.09 * (at.y - 150)}; }};
}

ImagePair synthetic_pair(int width, int height, const scenes::Motion& motion) {
  return {
      scenes::speckles(width, height, {.noise = 1}),
      scenes::speckles(width, height, {.noise = 1, .noise_seed = 2}, scenes::origin_under(motion))};
}

DicOptions grid_options(int first, int step, int columns, int rows, int order) {
  return {.step = step,
          .order = order,
          .roi = fmt::format("{0},{0},{1},{2}", first, first + step * (columns - 1),
                             first + step * (rows - 1))};
}

DicField correlate(Correlator& correlator, const ImagePair& pair, const DicRegion& region) {
  correlator.start(pair.reference, region);
  return correlator.run(pair.frame);
}

std::vector<Domain> subset_rectangles(int first, int step, int columns, int rows) {
  constexpr int radius = 16;
  std::vector<Domain> rectangles;
  rectangles.reserve(static_cast<std::size_t>(columns) * rows);
  for (int y = first; y < first + step * rows; y += step) {
    for (int x = first; x < first + step * columns; x += step) {
      rectangles.emplace_back(Rectangle{x - radius, y - radius, x + radius, y + radius});
    }
  }
  return rectangles;
}

Outcome outcome_of(const TrackedFrame& frame) {
  const Array points(DType::f32, {std::ssize(frame.sectors), 4});
  const Array codes(DType::u8, {std::ssize(frame.sectors)});
  auto* next = points.pointer<float>();
  auto* code = codes.pointer<std::uint8_t>();
  for (const SectorMotion& sector : frame.sectors) {
    const Point2 centre = sector.undeformed.centre;
    for (const double value : {centre.x, centre.y, sector.parameters[0], sector.parameters[1]}) {
      *next++ = static_cast<float>(value);
    }
    *code++ = static_cast<std::uint8_t>(sector.status);
  }
  return {frame.report, {points, codes}};
}

std::function<Compute(const Context&)> correlation(const Sample& sample,
                                                   const DicOptions& options) {
  return [=](const Context& context) -> Compute {
    const ImagePair pair = sample.images();
    const auto correlator = std::make_shared<Correlator>(context, options);
    return [=](const Progress&) { return outcome_of(correlate(*correlator, pair)); };
  };
}

std::function<Compute(const Context&)> tracking(const Sample& sample,
                                                const std::vector<Domain>& domains,
                                                const TrackOptions& options) {
  return [=](const Context& context) -> Compute {
    const ImagePair pair = sample.images();
    const auto tracker = std::make_shared<Tracker>(context, options);
    return [=](const Progress&) {
      tracker->start(pair.reference, domains);
      return outcome_of(tracker->run(pair.frame));
    };
  };
}

}  // namespace calotype::cli
