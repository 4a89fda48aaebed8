#include <numbers>

#include "calotype/lines.hpp"

#include "host/scenes/shapes.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/host_copies.hpp"

namespace calotype::test {
namespace {

double length_of(const Segments& segments, int row) {
  const float* ends = &segments.ends.at<float>(row);
  return std::hypot(ends[2] - ends[0], ends[3] - ends[1]);
}

/// The mean of 4 x 4 samples a pixel, in COLMAP's frame.
template <class Bright>
Array drawn(int width, int height, const Bright& is_bright) {
  Array image(DType::u8, {height, width});
  for (int index = 0; std::uint8_t& grey : image.span<std::uint8_t>()) {
    const int y = index / width;
    const int x = index++ % width;
    grey = 40;
    for (int k = 0; k < 16; ++k)
      grey += is_bright(x + (k % 4 + 0.5) / 4, y + ((k >> 2) + 0.5) / 4) ? 10 : 0;
  }
  return image;
}

class DetectingSegments : public OnEachBackend {};

TEST_P(DetectingSegments, AnEdgeInAnyDirectionIsOneSegmentWithoutBias) {
  SegmentDetector full(context);
  SegmentDetector shrunk(context, {.max_side = 77});
  for (int k = 0; k < 48; ++k) {
    SCOPED_TRACE(k);
    const scenes::HalfPlane edge{64 + 0.137 * k, 56 - 0.071 * k, k * std::numbers::pi / 24};
    const Array image = scenes::render({edge}, 131, 113, {.noise = 1});
    for (SegmentDetector* detector : {&full, &shrunk}) {
      const Segments found = detector->run(image);
      ASSERT_EQ(found.ends.rows(), 1);
      EXPECT_GT(length_of(found, 0), 108);
      const float* ends = found.ends.pointer<float>();
      for (const int end : {0, 2}) {
        EXPECT_NEAR(scenes::signed_distance(edge, ends[end] - 0.5, ends[end + 1] - 0.5), 0,
                    detector == &full ? 0.05 : 0.12);
      }
      EXPECT_GT(
          (ends[3] - ends[1]) * std::cos(edge.normal) - (ends[2] - ends[0]) * std::sin(edge.normal),
          0);
    }
  }
}

TEST_P(DetectingSegments, AClosedOutlineGivesItsSidesLongestFirst) {
  for (const double corner : {0.0, 6.0}) {
    const Array image = drawn(150, 110, [=](double x, double y) {
      return std::hypot(std::max(std::abs(x - 75) - 50 + corner, 0.0),
                        std::max(std::abs(y - 55) - 30 + corner, 0.0)) <= corner;
    });
    const Segments found = SegmentDetector(context).run(image);
    ASSERT_EQ(found.ends.rows(), 4);
    for (int row = 0; row < 4; ++row)
      EXPECT_NEAR(length_of(found, row), (row < 2 ? 100 : 60) - corner, 4);
    EXPECT_EQ(SegmentDetector(context, {.max_segments = 1}).run(image).ends.rows(), 1);
  }
}

TEST_P(DetectingSegments, AFisheyesBentEdgeIsOneSegmentAndItsBorderIsNone) {
  const Camera camera{Camera::Model::simple_fisheye, 300, 200, {180, 150, 100}};
  const auto height = [&](double x, double y) {
    const Vector3 ray = *unproject(camera, {x, y});
    return 0.05 * ray[0] + 0.92 * ray[1] + 0.39 * ray[2];
  };
  const Segments found = SegmentDetector(context).run(
      drawn(300, 200, [&](double x, double y) { return height(x, y) > 0; }), &camera);
  ASSERT_EQ(found.ends.rows(), 1);
  EXPECT_GT(length_of(found, 0), 290);
  const float* ends = found.ends.pointer<float>();
  for (const int end : {0, 2}) EXPECT_NEAR(180 * height(ends[end], ends[end + 1]), 0, 0.08);
}

TEST_P(DetectingSegments, DepthPedestalPlaceAndBatchChangeNothing) {
  const Array image =
      scenes::render({scenes::HalfPlane{40, 30, 0.3}}, 97, 71, {.background = 127, .noise = 2});
  SegmentDetector detector(context);
  const std::vector<float> plain = to_vector<float>(context, detector.run(image).ends);
  ASSERT_EQ(plain.size(), 4);
  Array deep(DType::u16, image.shape());
  std::ranges::transform(image.span<std::uint8_t>(), deep.pointer<std::uint16_t>(),
                         [](int grey) { return 16 * grey; });
  EXPECT_THAT(to_vector<float>(context, detector.run(deep).ends),
              testing::Pointwise(testing::FloatNear(1e-3F), plain));
  for (std::uint16_t& grey : deep.span<std::uint16_t>()) grey = 60000 + grey / 16;
  EXPECT_THAT(to_vector<float>(context, detector.run(deep).ends),
              testing::Pointwise(testing::FloatNear(0.02F), plain));
  EXPECT_EQ(to_vector<float>(context, detector.run(context.copy_to_device(image)).ends), plain);
  const auto batch = detector.run(9, [&](std::int64_t index) {
    return SegmentDetector::Photograph{index == 3 ? Array() : image};
  });
  EXPECT_TRUE(batch[3].ends.empty());
  EXPECT_EQ(to_vector<float>(context, batch[8].ends), plain);
}

TEST_P(DetectingSegments, TheNoiseOfADeepImageIsNotStretchedIntoSegments) {
  const Array noise = scenes::render({}, 500, 500, {.background = 127, .noise = 20});
  const Array deep(DType::u16, noise.shape());
  std::ranges::transform(noise.span<std::uint8_t>(), deep.pointer<std::uint16_t>(),
                         [](int grey) { return 30000 + 10 * grey; });
  SegmentDetector detector(context);
  EXPECT_TRUE(detector.run(deep).ends.empty());
  for (int y = 200; y < 300; ++y) deep.at<std::uint16_t>(y, 250) = 10000;
  EXPECT_EQ(detector.run(deep).ends.rows(), 2);
}

TEST_P(DetectingSegments, TinyBlankAndSpoiltImagesGiveOnlyNumbers) {
  SegmentDetector detector(context);
  for (const auto& [width, height] : {std::pair{1, 1}, {2, 300}, {300, 3}, {65, 33}}) {
    EXPECT_EQ(detector.run(scenes::render({}, width, height, {.noise = 1})).ends.rows(), 0);
  }
  Array image(DType::f32, {60, 80});
  for (int index = 0; float& grey : image.span<float>()) grey = index++ % 80 < 50 ? 0.2F : 0.7F;
  image.at<float>(20, 20) = NAN;
  const Segments found = detector.run(image);
  ASSERT_EQ(found.ends.rows(), 1);
  EXPECT_NEAR(found.ends.at<float>(0, 0), 50, 0.01);
}

CALOTYPE_ON_EACH_BACKEND(DetectingSegments);

}  // namespace
}  // namespace calotype::test
