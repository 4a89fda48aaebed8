// What EdgeDetector promises its callers: errors, memory, repeatability, and the stages together.
#include <gmock/gmock.h>

#include <cmath>
#include <future>
#include <numbers>

#include "host/scenes/shapes.hpp"
#include "host/scenes/texture.hpp"
#include "tests/edges/edgel_checks.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/test_data.hpp"

namespace calotype::test {
namespace {

using enum Error::Kind;
using std::numbers::pi;

class Detector : public EdgesTest {};
CALOTYPE_ON_EACH_BACKEND(Detector);

std::string all_bytes(const Edges& edges) {
  return bytes_of(edges.edgels) + bytes_of(edges.contours.members) +
         bytes_of(edges.contours.starts) + bytes_of(edges.curvelets.members) +
         bytes_of(edges.curvelets.fits);
}

TEST(DetectorOptions, AreCheckedWhenPlanning) {
  const auto plan = [](const EdgeOptions& options) {
    return [options] { EdgeDetector(Context(), options); };
  };
  EXPECT_THAT(plan({.sigma = 0.5}), fails_with(invalid_option, "sigma must be a number from 0.7"));
  EXPECT_THAT(plan({.sigma = std::nan("")}), fails_with(invalid_option, "sigma"));
  EXPECT_THAT(plan({.threshold = -1}), fails_with(invalid_option, "threshold"));
  EXPECT_THAT(plan({.grid = 3}), fails_with(invalid_option, "1, 2 or 4"));
  EXPECT_THAT(plan({.grid = 4, .method = EdgeOptions::Method::toed}),
              fails_with(invalid_option, "toed"));
  EXPECT_THAT(plan({.high = 1}), fails_with(invalid_option, "below threshold"));
}

TEST_P(Detector, RefusesWhatIsNoImage) {
  EdgeDetector detector(context);
  const std::uint8_t pixel = 0;
  const auto run = [&](const Dims& shape, const EdgeExtras& extras = {}) {
    Dims strides = shape;
    for (int axis = 0; axis < shape.rank(); ++axis) strides[axis] = 0;
    return
        [=, &detector, &pixel] { detector.run(View(&pixel, DType::u8, shape, strides), extras); };
  };
  EXPECT_THAT(run({9}), fails_with(invalid_input, "rows x columns"));
  EXPECT_THAT(run({9, 9, 5}), fails_with(invalid_input, "9 x 9 x 5"));
  EXPECT_THAT(run({0, 9}), fails_with(invalid_input, "9 x 0 pixels"));
  EXPECT_THAT(run({2, 65537}), fails_with(invalid_input, "65536"));
  EXPECT_THAT(run({9, 9}, {.mask = View(&pixel, {1, 1})}),
              fails_with(invalid_input, "the mask is 1 x 1"));
  EXPECT_THAT(run({1, 1}, {.orientation = View(&pixel, {1, 1})}),
              fails_with(invalid_option, "probability"));
  EXPECT_THAT([&] { detector.group(View(&pixel, {1, 1}), 9, 9); },
              fails_with(invalid_input, "n x 4"));
}

TEST_P(Detector, GivesTheSameBytesOnEveryRunAndThreadCount) {
  const Array image = scenes::dead_leaves(333, 411);
  for (EdgeOptions options :
       {EdgeOptions{.contours = true, .curvelets = true}, {.sigma = 6.5, .grid = 1}}) {
    const std::string wanted = all_bytes(EdgeDetector(context, options).run(image));
    for (const int threads : {1, 2, 3, 7, 40}) {
      EdgeDetector detector(make_context(GetParam(), threads), options);
      for (int run = 0; run < 2; ++run)
        EXPECT_TRUE(all_bytes(detector.run(image)) == wanted) << threads;
    }
  }
}

TEST_P(Detector, DeviceInputGivesDeviceOutput) {
  const Array image = scenes::dead_leaves(200, 150);
  EdgeDetector detector(context);
  const Array resident = context.copy_to_device(image);
  const Edges edges = detector.run(resident.slice(1, 3, 190).flipped(0));
  EXPECT_EQ(edges.edgels.location(), context.device().location);
  const Edges from_host = detector.run(image.slice(1, 3, 190).flipped(0));
  EXPECT_TRUE(bytes_of(context.copy_to_host(edges.edgels)) == bytes_of(from_host.edgels));
}

TEST_P(Detector, AResultOutlivesTheNextRunAndItsContext) {
  const Array image = scenes::dead_leaves(100, 100);
  Edges first;
  {
    EdgeDetector detector(make_context(GetParam()));
    first = detector.run(image);
    detector.run(scenes::dead_leaves(100, 100, 2));
  }
  EXPECT_TRUE(all_bytes(first) == all_bytes(EdgeDetector(context).run(image)));
}

TEST_P(Detector, AWarmRunAsksTheSystemForNoMemory) {
  const Array image = scenes::dead_leaves(640, 480);
  context = make_context(GetParam(), 1);
  EdgeDetector detector(context, {.contours = true, .curvelets = true});
  for (int run = 0; run < 3; ++run) detector.run(image);
  const std::size_t before = context.memory_use().system_allocations;
  for (int run = 0; run < 3; ++run) detector.run(image);
  EXPECT_EQ(context.memory_use().system_allocations, before);
}

TEST_P(Detector, MemoryIsTheImageTheResultAndAtMost64Megabytes) {
  const Array frame = scenes::tile_by_mirroring(scenes::dead_leaves(512, 512), 3840, 2160);
  for (const int threads : {2, 16}) {
    const Context fresh = make_context(GetParam(), threads);
    const Edges edges = EdgeDetector(fresh).run(frame);
    const std::size_t allowed = frame.bytes() + edges.edgels.bytes() + (std::size_t{64} << 20);
    EXPECT_LT(fresh.memory_use().peak_host_bytes, allowed);
    EXPECT_LT(fresh.memory_use().peak_device_bytes, allowed);
  }
}

TEST_P(Detector, TakesTheLongestSidesAndMoreNodesThanThirtyTwoBitsOfBytesHold) {
  // 65536 x 2304 pixels, 151 million, all rows one in memory: a step near the right border.
  const Array row =
      image_of<std::uint8_t>(65536, 1, [](int x, int) { return x < 65500 ? 0 : 200; });
  const auto wide = detect(View(row.data(), DType::u8, {2304, 65536}, {0, 1}));
  ASSERT_EQ(wide.size(), 4607U);
  EXPECT_EQ(wide.back().x, 65499.5);
  EXPECT_NEAR(wide.back().y, 2303, 1e-3);
  const auto tall = detect(View(row.data(), DType::u8, {65536, 3}, {1, 0}));
  ASSERT_EQ(tall.size(), 5U);
  EXPECT_EQ(tall.back().y, 65499.5);
}

TEST_P(Detector, ProgressRisesToOneAndCanCancel) {
  const Array image = scenes::dead_leaves(300, 400);
  EdgeDetector detector(context);
  std::vector<double> told;
  const Edges edges =
      detector.run(image, {.progress = [&](double part) { return told.push_back(part), true; }});
  EXPECT_TRUE(std::ranges::is_sorted(told));
  EXPECT_EQ(told.back(), 1);
  EXPECT_THAT([&] { detector.run(image, {.progress = [](double) { return false; }}); },
              fails_with(cancelled, "cancelled"));
  EXPECT_TRUE(all_bytes(detector.run(image)) == all_bytes(edges));
  EXPECT_EQ(edges.report.count("edgels"), edges.edgels.rows());
  EXPECT_GT(edges.report.seconds.at(0).value, 0);
}

TEST_P(Detector, ContextsOnTwoThreadsDoNotDisturbEachOther) {
  std::vector<std::future<bool>> threads;
  for (const int seed : {1, 2}) {
    const Array image = scenes::dead_leaves(300 + seed, 200, seed);
    const std::string wanted = all_bytes(EdgeDetector(context, {.contours = true}).run(image));
    threads.push_back(std::async(std::launch::async, [=, own = make_context(GetParam())] {
      EdgeDetector detector(own, {.contours = true});
      bool same = true;
      for (int run = 0; run < 20; ++run) same = same && all_bytes(detector.run(image)) == wanted;
      return same;
    }));
  }
  for (auto& thread : threads) EXPECT_TRUE(thread.get());
}

TEST_P(Detector, AMaskSelectsEdgelsAndMakesNone) {
  const Array image = scenes::dead_leaves(150, 100);
  const auto inside = [](double x, double y) { return std::hypot(x - 70, y - 50) < 35; };
  const Array mask = image_of<std::uint8_t>(150, 100, inside);
  auto wanted = detect(image);
  std::erase_if(wanted, [&](const ExactEdgel& e) {
    return !inside(std::floor(e.x + 0.5), std::floor(e.y + 0.5));
  });
  const Edges edges = EdgeDetector(context, {.maps = true}).run(image, {.mask = mask});
  ASSERT_GT(wanted.size(), 100U);
  EXPECT_EQ(Comparison(widened(edges.edgels), wanted).matched, 1);
}

TEST_P(Detector, AMaskGoesByWhereToedsEdgelsReallyAre) {
  const Array step = image_of<float>(40, 40, [](int x, int) {
    return x < 20 ? 0 : x == 20 ? 130 : 200;
  });
  const auto count_in_column = [&](int column) {
    const Array mask = image_of<std::uint8_t>(40, 40, [=](int x, int) { return x == column; });
    return detect(step, {.method = EdgeOptions::Method::toed}, {.mask = mask}).size();
  };
  EXPECT_EQ(count_in_column(20), 60U);  // At 19.85, and reported at 19.35.
  EXPECT_EQ(count_in_column(19), 0U);
}

TEST_P(Detector, EachDiscIsOneClosedContourWithItsAreaAndPerimeter) {
  for (const int grid : {1, 2, 4}) {
    EdgeDetector detector(context, {.grid = grid, .curvature_correction = true, .high = 10});
    for (int scene = 0; scene < 72; ++scene) {
      const double radius = std::array{40, 10, 5}[scene / 12 % 3];
      const Array image = scenes::render({scenes::accuracy_disc(scene % 12, radius)}, 128, 128,
                                         {.noise = scene < 36 ? 0.0 : 5.0, .seed = 1U + scene});
      const Edges edges = detector.run(image);
      ASSERT_EQ(edges.contours.size(), 1) << "grid " << grid << ", scene " << scene;
      EXPECT_EQ(edges.contours.closed.at<std::uint8_t>(0), 1);
      const auto members = edges.contours.members.span<int>();
      double area = 0;
      double perimeter = 0;
      for (std::size_t i = 0; i < members.size(); ++i) {
        const Edgel a = edges.edgels.span<Edgel>()[members[i]];
        const Edgel b = edges.edgels.span<Edgel>()[members[(i + 1) % members.size()]];
        area += (double{a.x} * b.y - double{a.y} * b.x) / 2;
        perimeter += std::hypot(a.x - b.x, a.y - b.y);
      }
      EXPECT_NEAR(std::sqrt(area / pi), radius, 0.07);
      EXPECT_NEAR(perimeter / (2 * pi), radius, 0.07);
    }
  }
}

TEST_P(Detector, ASerpentineIsOneContour) {
  // Teeth 12 px wide from the top and the bottom in turn.
  const Array combs = image_of<std::uint8_t>(600, 400, [](int x, int y) {
    const double middle = 12 * std::floor(x / 12.0) + 5.5;
    const bool from_top = x / 12 % 2 == 0;
    const double beyond = std::max(0.0, from_top ? y - 370.0 : 30.0 - y);
    return (std::hypot(x - middle, beyond) < 6) == from_top ? 200 : 0;
  });
  const Edges edges = EdgeDetector(context, {.contours = true}).run(combs);
  EXPECT_EQ(edges.contours.size(), 1);
  EXPECT_GT(edges.contours.members.size(), 30000);
}

TEST_P(Detector, LongContoursHoldMostOfAPhotographsEdgels) {
  CALOTYPE_REQUIRE_TEST_DATA();
  const Edges edges = EdgeDetector(context, {.contours = true}).run(test_photograph("camera"));
  const auto starts = edges.contours.starts.span<int>();
  int in_long = 0;
  for (std::size_t c = 1; c < starts.size(); ++c) {
    if (starts[c] - starts[c - 1] >= 20) in_long += starts[c] - starts[c - 1];
  }
  EXPECT_GT(in_long, 29000);
}

TEST_P(Detector, ContoursRunWhereDevernaysDo) {
  CALOTYPE_REQUIRE_TEST_DATA();
  const Edges edges = EdgeDetector(context, {.contours = true}).run(test_photograph("coins"));
  const auto edgels = edges.edgels.span<Edgel>();
  std::vector<double> across;
  for (const auto& point : read_test_table("edges/coins.devernay.txt.gz")) {
    if (point[0] < 0) continue;
    const Edgel& e = *std::ranges::min_element(edgels, {}, [&](const Edgel& other) {
      return std::abs(other.x - point[0]) + std::abs(other.y - point[1]);
    });
    across.push_back(
        std::abs((point[1] - e.y) * std::cos(e.theta) - (point[0] - e.x) * std::sin(e.theta)));
  }
  EXPECT_LT(percentile(across, 0.5), 0.07);
  EXPECT_LT(percentile(across, 0.9), 0.35);
}

TEST_P(Detector, GroupingAListGivesWhatTheImageGave) {
  EdgeDetector detector(context, {.contours = true, .curvelets = true});
  const Edges edges = detector.run(scenes::dead_leaves(160, 120));
  ASSERT_GT(edges.curvelets.size(), 1000);
  EXPECT_TRUE(all_bytes(detector.group(edges.edgels, 160, 120)) == all_bytes(edges));
}

}  // namespace
}  // namespace calotype::test
