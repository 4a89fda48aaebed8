// Colour images and probability maps.
#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "host/scenes/shapes.hpp"
#include "host/scenes/texture.hpp"
#include "tests/edges/edgel_checks.hpp"

namespace calotype::test {
namespace {

using std::numbers::pi;
constexpr auto channels = EdgeOptions::Colour::channels;
constexpr auto probability = EdgeOptions::Input::probability;

class InputKinds : public EdgesTest {};
CALOTYPE_ON_EACH_BACKEND(InputKinds);

template <class T, class Level>
Array colour_image(std::int64_t width, std::int64_t height, std::int64_t count,
                   const Level& level) {
  Array image(dtype_of<T>(), {height, width, count});
  for (int i = 0; i < image.size(); ++i) {
    image.pointer<T>()[i] = static_cast<T>(level(i / count % width, i / count / width, i % count));
  }
  return image;
}

/// A ring of probability 0.9, a pixel or two wide.
Array ring(const scenes::Disc& disc) {
  return image_of<float>(64, 64, [&](int x, int y) {
    return 0.9 * std::exp(-std::pow(scenes::signed_distance(disc, x, y), 2) / 2);
  });
}

TEST_P(InputKinds, GreyStoredAsColourGivesTheSameEdgelsAndAlphaIsIgnored) {
  const Array grey = scenes::dead_leaves(131, 57);
  EdgeDetector detector(context);
  const std::string wanted = bytes_of(detector.run(grey).edgels);
  for (const int count : {1, 2, 3, 4}) {
    const Array image = colour_image<std::uint8_t>(131, 57, count, [&](int x, int y, int c) {
      return count % 2 == 0 && c == count - 1 ? x * y % 251 : grey.at<std::uint8_t>(y, x);
    });
    EXPECT_TRUE(bytes_of(detector.run(image).edgels) == wanted) << count << " channels";
    for (const int grid : {1, 2, 4}) {
      for (const auto precision :
           {EdgeOptions::Precision::float32, EdgeOptions::Precision::float64}) {
        const Comparison comparison(
            detect(image, {.grid = grid, .colour = channels, .precision = precision}),
            detect(grey, {.grid = grid}));
        EXPECT_GT(comparison.matched, 0.998);
        EXPECT_LT(percentile(comparison.angles, 0.99), 1e-3);
        EXPECT_LT(percentile(comparison.relative_strengths, 0.99), 1e-4);
      }
    }
  }
}

TEST_P(InputKinds, LumaHasTheWeightsOfRec601InEitherChannelOrder) {
  const Array leaves = scenes::dead_leaves(300, 60);
  const auto level = [&](int x, int y, int c) { return leaves.at<std::uint8_t>(y, x + 100 * c); };
  const auto wanted = detect(image_of<double>(100, 60, [&](int x, int y) {
    return 0.299 * level(x, y, 0) + 0.587 * level(x, y, 1) + 0.114 * level(x, y, 2);
  }));
  const Array rgb = colour_image<std::uint8_t>(100, 60, 3, level);
  const Array bgr = colour_image<std::uint8_t>(
      100, 60, 3, [&](int x, int y, int c) { return level(x, y, 2 - c); });
  EXPECT_GT(Comparison(detect(rgb), wanted).matched, 0.998);
  EXPECT_GT(Comparison(detect(context.copy_to_host(bgr.flipped(2))), wanted).matched, 0.998);
  EXPECT_GT(Comparison(detect(bgr.flipped(2)), wanted).matched, 0.998);
}

TEST_P(InputKinds, ChannelsFindAnEdgeOfEqualLuma) {
  const scenes::Disc disc{31.2, 32.6, 20};
  constexpr std::array change{117.4, -59.8, 0.0};
  const Array image = colour_image<float>(64, 64, 3, [&](int x, int y, int c) {
    return 100 + change[c] * scenes::coverage(disc, x, y);
  });
  EXPECT_THAT(detect(image), testing::IsEmpty());

  const Edges edges =
      EdgeDetector(
          context,
          {.colour = channels, .curvature_correction = true, .maps = true, .contours = true})
          .run(image);
  ASSERT_EQ(edges.contours.size(), 1);
  EXPECT_EQ(edges.contours.closed.at<std::uint8_t>(0), 1);
  const double strength = 0.2 * std::hypot(change[0], change[1]) / std::numbers::sqrt3;
  for (const Edgel& e : edges.edgels.span<Edgel>()) {
    EXPECT_NEAR(scenes::signed_distance(disc, e.x, e.y), 0, 0.02);
    EXPECT_NEAR(e.strength, strength, 0.03 * strength);
    EXPECT_NEAR(edges.maps.magnitude.at<float>(std::lround(2 * e.y), std::lround(2 * e.x)),
                strength, 0.04 * strength);
  }
}

TEST_P(InputKinds, AProbabilityMapIsThinnedToItsRidge) {
  const scenes::Disc disc{31.2, 32.6, 20};
  for (const auto precision : {EdgeOptions::Precision::float32, EdgeOptions::Precision::float64}) {
    const Edges edges =
        EdgeDetector(context, {.input = probability, .precision = precision, .contours = true})
            .run(ring(disc));
    EXPECT_GT(edges.edgels.rows(), 110);
    EXPECT_EQ(edges.contours.size(), 1);
    for (const ExactEdgel& e : widened(edges.edgels)) {
      EXPECT_NEAR(scenes::signed_distance(disc, e.x, e.y), 0, 0.15);
      EXPECT_LT(angle_between(2 * e.theta, 2 * scenes::tangent_angle(disc, e.x, e.y)), 0.01);
      EXPECT_THAT(e.theta, testing::AllOf(testing::Ge(0), testing::Lt(pi)));
      EXPECT_NEAR(e.strength, 0.9, 0.13);
    }
  }
  EXPECT_THAT(detect(ring(disc), {.threshold = 0.95, .input = probability}), testing::IsEmpty());
}

TEST_P(InputKinds, AnIntegerProbabilityMapSpansItsType) {
  for (const int band : {1, 2, 3, 4}) {
    const auto in_band = [=](int x) { return x >= 10 && x < 10 + band; };
    for (const Array& map :
         {image_of<std::uint8_t>(30, 8, [&](int x, int) { return in_band(x) * 153; }),
          image_of<std::uint16_t>(30, 8, [&](int x, int) { return in_band(x) * 39321; })}) {
      const auto edgels = detect(map, {.input = probability});
      ASSERT_EQ(edgels.size(), 8U);
      EXPECT_NEAR(edgels[0].x, 9.5 + band / 2.0, 0.01) << "a saturated band of " << band;
      EXPECT_NEAR(edgels[0].strength, 0.6, 0.08);
    }
  }
}

TEST_P(InputKinds, AnOrientationMapSetsTheDirectionOfSuppression) {
  const Array hill = image_of<float>(31, 21, [](int x, int y) {
    return std::exp(-std::pow(x - 15.2, 2) / 200 - std::pow(y - 9.7, 2) / 100);
  });
  const auto along = [&](double angle) {
    return detect(hill, {.input = probability},
                  {.orientation = image_of<float>(31, 21, [=](int, int) { return angle; })});
  };
  ASSERT_EQ(along(0).size(), 21U);
  for (const ExactEdgel& e : along(0)) EXPECT_NEAR(e.x, 15.2, 0.01);
  ASSERT_EQ(along(pi / 2).size(), 31U);
  for (const ExactEdgel& e : along(pi / 2)) EXPECT_NEAR(e.y, 9.7, 0.01);
}

}  // namespace
}  // namespace calotype::test
