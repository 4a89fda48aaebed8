// Inputs on which other detectors, and the original, go wrong.
#include <gmock/gmock.h>

#include <cmath>
#include <limits>
#include <numbers>

#include "host/scenes/random.hpp"
#include "host/scenes/texture.hpp"
#include "tests/edges/edgel_checks.hpp"
#include "tests/support/host_copies.hpp"
#include "tests/support/test_data.hpp"

namespace calotype::test {
namespace {

using std::numbers::pi;
using testing::IsEmpty;

class HardInputs : public EdgesTest {};
CALOTYPE_ON_EACH_BACKEND(HardInputs);

template <class T = std::uint8_t>
Array step(int size, int first_bright, double dark = 0, double bright = 200) {
  return image_of<T>(size, size, [=](int x, int) { return x < first_bright ? dark : bright; });
}

/// One edgel for each row of nodes, from the first row of pixels to the last.
void expect_upright_line(const std::vector<ExactEdgel>& edgels, double x, int height,
                         double tolerance = 1e-4, int grid = 2) {
  ASSERT_EQ(edgels.size(), (height - 1) * grid + 1U);
  for (std::size_t i = 0; i < edgels.size(); ++i) {
    EXPECT_NEAR(edgels[i].x, x, tolerance);
    EXPECT_NEAR(edgels[i].y, static_cast<double>(i) / grid, 1e-3);
    EXPECT_NEAR(edgels[i].theta, -pi / 2, tolerance);
  }
}

TEST_P(HardInputs, AStepLiesBetweenItsPixelsOverTheFullHeight) {
  const auto edgels = detect(step(40, 20));
  expect_upright_line(edgels, 19.5, 40);
  for (const ExactEdgel& e : edgels) EXPECT_NEAR(e.strength, 40.3, 0.05);
}

TEST_P(HardInputs, ToedKeepsItsOffsetAndItsFrame) {
  const auto edgels = detect(step(40, 20), {.method = EdgeOptions::Method::toed});
  ASSERT_EQ(edgels.size(), 60U);
  for (const ExactEdgel& e : edgels) EXPECT_NEAR(e.x, 19.0, 2e-3);
  EXPECT_THAT(detect(step(10, 5), {.method = EdgeOptions::Method::toed}), IsEmpty());
}

TEST_P(HardInputs, DarkAboveAndBrightBelowHasThetaZero) {
  const auto edgels = detect(step(40, 20).transposed());
  ASSERT_EQ(edgels.size(), 79U);
  for (const ExactEdgel& e : edgels) EXPECT_NEAR(e.theta, 0, 1e-4);
}

TEST_P(HardInputs, AStepOnABrightGroundDoesNotBendAtTheBorder) {
  expect_upright_line(detect(step(40, 20, 200, 250)), 19.5, 40);
}

TEST_P(HardInputs, TwoNodesThatTieGiveOneEdgel) {
  for (const double dark : {0.0, 37.0, -200.0}) {
    expect_upright_line(detect(step<float>(40, 20, dark), {.grid = 1}), 19.5, 40, 0.01, 1);
  }
  const Array between_nodes =
      image_of<float>(40, 40, [](int x, int) { return 100 * std::erf((x - 19.25) / 3); });
  expect_upright_line(detect(between_nodes), 19.25, 40, 2e-3);
}

TEST_P(HardInputs, StepsNearTheBorderAndInTinyImagesAreFound) {
  expect_upright_line(detect(step(40, 4)), 3.5, 40, 0.01);
  expect_upright_line(detect(step(10, 5)), 4.5, 10);
  expect_upright_line(detect(step(10, 5).slice(0, 0, 1)), 4.5, 1);
  EXPECT_THAT(detect(step(1, 0)), IsEmpty());
}

TEST_P(HardInputs, AConstantImageHasNoEdgelsAtAnyThreshold) {
  for (const double level : {137.0, 65535.0, -3.3e9}) {
    for (const double sigma : {0.7, 2.0, 9.0}) {
      EXPECT_THAT(detect(step<float>(50, 0, 0, level), {.sigma = sigma, .threshold = 0}),
                  IsEmpty());
    }
  }
}

TEST_P(HardInputs, ARampHasNoEdgelsAwayFromTheBorder) {
  for (const double offset : {0.0, 60000.0}) {
    for (const int grid : {1, 2, 4}) {
      auto edgels = detect(image_of<float>(64, 64, [=](int x, int) { return offset + 4 * x; }),
                           {.grid = grid});
      std::erase_if(edgels, [](const ExactEdgel& e) { return e.x < 9 || e.x > 54; });
      EXPECT_THAT(edgels, IsEmpty()) << "offset " << offset << ", grid " << grid;
    }
  }
}

TEST_P(HardInputs, SixteenBitsKeepTheirLowByte) {
  expect_upright_line(detect(step<std::uint16_t>(40, 20, 1000, 1200)), 19.5, 40, 1e-3);
  expect_upright_line(detect(step<std::uint16_t>(40, 20, 65000, 65020)), 19.5, 40, 0.02);
}

TEST_P(HardInputs, APedestalLosesNoSoftEdge) {
  // Only part of the image is bright, so no one level could be taken off it.
  const auto soft_disc = [](double level) {
    return image_of<std::uint16_t>(200, 160, [=](int x, int y) {
      return x > 180 ? 0
                     : level + std::round(100 * std::erf((40 - std::hypot(x - 80, y - 80)) / 14));
    });
  };
  for (const double level : {200, 3900, 7000, 30000, 65000}) {
    const Edges edges =
        EdgeDetector(context, {.curvature_correction = true, .maps = true, .min_length = 20})
            .run(soft_disc(level));
    EXPECT_EQ(edges.maps.magnitude.type(), DType::f32);
    EXPECT_EQ(edges.edgels.type(), DType::f32);
    // The pedestal's own side, and the disc without a gap.
    EXPECT_THAT(to_vector<std::uint8_t>(context, edges.contours.closed), testing::ElementsAre(0, 1))
        << level;
  }
  expect_upright_line(detect(step<std::int32_t>(40, 20, 2e9, 2e9 + 20)), 19.5, 40);
}

TEST_P(HardInputs, TheUnitsOfTheDataDoNotMatter) {
  for (const double unit : {1e-14, 1e14}) {
    expect_upright_line(detect(step<float>(40, 20, 0, 200 * unit), {.threshold = 2 * unit}), 19.5,
                        40);
  }
}

TEST_P(HardInputs, ALargeSigmaStillGivesOneLine) {
  for (const double sigma : {5.3, 20.0, 100.0}) {
    const Array image = step(1000, 500, 100, 250).first(12);
    expect_upright_line(detect(image, {.sigma = sigma, .threshold = 0.2}), 499.5, 12, 0.01);
  }
}

TEST_P(HardInputs, TheThresholdIsInInputUnits) {
  // A sharp step of height h peaks at 0.2016 h.
  EXPECT_THAT(detect(step(40, 20, 0, 9)), IsEmpty());
  EXPECT_EQ(detect(step(40, 20, 0, 10)).size(), 79U);
  EXPECT_THAT(detect(step(40, 20), {.threshold = 40.5}), IsEmpty());
  EXPECT_EQ(detect(step(40, 20), {.threshold = 40.1}).size(), 79U);
}

TEST_P(HardInputs, EveryTypeGivesTheSameBytes) {
  const Array leaves = scenes::dead_leaves(83, 41);
  EdgeDetector detector(context);
  std::vector<std::string> results;
  for (int type = 0; type <= static_cast<int>(DType::f64); ++type) {
    const Array image = visit(static_cast<DType>(type), [&]<class T>(T) {
      return image_of<T>(83, 41, [&](int x, int y) { return leaves.at<std::uint8_t>(y, x) / 2; });
    });
    results.push_back(bytes_of(detector.run(image).edgels));
  }
  ASSERT_THAT(results[0], testing::Not(IsEmpty()));
  EXPECT_TRUE(std::ranges::count(results, results[0]) == std::ssize(results));
}

TEST_P(HardInputs, FlipsAndTransposesMapTheResultOntoItself) {
  const Array image = scenes::dead_leaves(211, 157);
  for (const int grid : {1, 2, 4}) {
    const auto wanted = detect(image, {.grid = grid});
    const auto expect_same = [&](const View& changed, auto change_back) {
      auto found = detect(changed, {.grid = grid});
      for (ExactEdgel& e : found) e = change_back(e);
      const Comparison comparison(found, wanted);
      EXPECT_GE(comparison.matched, 0.9997);
      EXPECT_LT(percentile(comparison.distances, 0.99), 3e-4);
      EXPECT_LT(percentile(comparison.angles, 0.99), 5e-4);
    };
    expect_same(image.flipped(1),
                [](ExactEdgel e) { return ExactEdgel{210 - e.x, e.y, -e.theta, e.strength}; });
    expect_same(image.flipped(0),
                [](ExactEdgel e) { return ExactEdgel{e.x, 156 - e.y, pi - e.theta, e.strength}; });
    expect_same(image.transposed(),
                [](ExactEdgel e) { return ExactEdgel{e.y, e.x, -pi / 2 - e.theta, e.strength}; });
  }
}

TEST_P(HardInputs, AMirroredPhotographHasAsManyEdgels) {
  CALOTYPE_REQUIRE_TEST_DATA();
  const Array coins = test_photograph("coins");
  const EdgeOptions exact{.precision = EdgeOptions::Precision::float64};
  EXPECT_EQ(detect(coins.flipped(1), exact).size(), detect(coins, exact).size());
  // In float, rounding decides about one node in ten thousand.
  EXPECT_NEAR(detect(coins.flipped(1)).size(), detect(coins).size(), 5);
}

TEST_P(HardInputs, AThinBarGivesTwoEdgesPushedApart) {
  const Array bar = image_of<float>(40, 3, [](int x, int) { return x == 19 || x == 20 ? 200 : 0; });
  const auto edgels = detect(bar);
  ASSERT_EQ(edgels.size(), 10U);
  EXPECT_NEAR(edgels[1].x - edgels[0].x, 4.2, 0.1);
  EXPECT_NEAR(angle_between(edgels[0].theta, edgels[1].theta), pi, 1e-3);
  const auto sharper = detect(bar, {.sigma = 0.7});
  EXPECT_NEAR(sharper[1].x - sharper[0].x, 2.0, 0.1);
}

TEST_P(HardInputs, NonFinitePixelsOnlyBlindTheirSurroundings) {
  const Array leaves = scenes::dead_leaves(120, 90);
  const auto clean = detect(leaves);
  constexpr float infinity = std::numeric_limits<float>::infinity();
  for (const float bad : {std::nanf(""), -std::nanf(""), infinity, -infinity}) {
    const Array image = image_of<float>(120, 90, [&](int x, int y) {
      return x == 60 && y == 45 ? bad : leaves.at<std::uint8_t>(y, x);
    });
    auto found = detect(image);
    for (const ExactEdgel& e : found) ASSERT_TRUE(std::isfinite(e.x + e.y + e.theta + e.strength));
    auto wanted = clean;
    const auto near = [](const ExactEdgel& e) {
      return std::max(std::abs(e.x - 60), std::abs(e.y - 45)) < 14;
    };
    std::erase_if(found, near);
    std::erase_if(wanted, near);
    EXPECT_EQ(Comparison(found, wanted).matched, 1);
  }
}

TEST_P(HardInputs, NoiseWithFarMoreEdgelsThanAPhotographLosesNone) {
  scenes::Random random(1);
  const Array noise = image_of<float>(90, 70, [&](int, int) { return random.uniform(0, 255); });
  const EdgeOptions options{.sigma = 0.7};
  const auto found = detect(noise, options);
  EXPECT_GT(found.size(), 90U * 70 / 2);
  EXPECT_GT(Comparison(found, ReferenceDetector(noise, options).edgels()).matched, 0.99);
}

}  // namespace
}  // namespace calotype::test
