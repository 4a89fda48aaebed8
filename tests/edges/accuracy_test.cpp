// Errors on scenes whose edges are known exactly.
#include <cmath>
#include <numbers>

#include "host/scenes/shapes.hpp"
#include "tests/edges/edgel_checks.hpp"

namespace calotype::test {
namespace {

struct Errors {
  double pixels = 0;
  double degrees = 0;
};

class Accuracy : public EdgesTest {
 protected:
  /// Root mean squares over the lines, or over the discs of one radius.
  Errors errors(double radius, double noise, const EdgeOptions& options = {}, bool shaded = false) {
    EdgeDetector detector(context, options);
    Errors squares;
    int count = 0;
    for (int k = 0; k < (radius > 0 ? 12 : 24); ++k) {
      const scenes::HalfPlane line = scenes::accuracy_line(k);
      const scenes::Shape shape =
          radius > 0 ? scenes::Shape(scenes::accuracy_disc(k, radius)) : line;
      const Array image = scenes::render({shape}, scenes::accuracy_size, scenes::accuracy_size,
                                         {.slope_x = shaded ? -std::sin(line.normal) : 0,
                                          .slope_y = shaded ? std::cos(line.normal) : 0,
                                          .noise = noise,
                                          .seed = 1U + k});
      for (const ExactEdgel& e : widened(detector.run(image).edgels)) {
        const double distance = scenes::signed_distance(shape, e.x, e.y);
        if (std::abs(distance) > 1.5 || std::hypot(e.x - line.x, e.y - line.y) > 45) continue;
        squares.pixels += distance * distance;
        squares.degrees +=
            std::pow(angle_between(e.theta, scenes::tangent_angle(shape, e.x, e.y)), 2);
        ++count;
      }
    }
    EXPECT_GT(count, 500);
    return {std::sqrt(squares.pixels / count),
            std::sqrt(squares.degrees / count) * 180 / std::numbers::pi};
  }
};
CALOTYPE_ON_EACH_BACKEND(Accuracy);

constexpr double line = 0;

TEST_P(Accuracy, Lines) {
  const Errors clean = errors(line, 0);
  EXPECT_LT(clean.pixels, 0.0032);
  EXPECT_LT(clean.degrees, 0.045);
  const Errors noisy = errors(line, 5);
  EXPECT_LT(noisy.pixels, 0.026);
  EXPECT_LT(noisy.degrees, 0.52);
}

TEST_P(Accuracy, ShadingDoesNotTurnTheTangent) {
  EXPECT_LT(errors(line, 0, {}, true).degrees, 0.052);  // The gradient is off by 2.3 degrees.
  EXPECT_LT(errors(line, 5, {}, true).degrees, 0.52);
}

TEST_P(Accuracy, DiscsShrinkBySigmaSquaredOverTwiceTheRadius) {
  EXPECT_NEAR(errors(40, 0).pixels, 0.051, 0.001);
  EXPECT_NEAR(errors(10, 0).pixels, 0.201, 0.003);
  EXPECT_NEAR(errors(5, 0).pixels, 0.368, 0.005);
  EXPECT_LT(errors(40, 0).degrees, 0.075);
  EXPECT_LT(errors(10, 0).degrees, 0.089);
  EXPECT_LT(errors(10, 5).degrees, 0.58);
}

TEST_P(Accuracy, TheCurvatureCorrectionUndoesThat) {
  const EdgeOptions corrected{.curvature_correction = true};
  EXPECT_LT(errors(line, 0, corrected).pixels, 0.0035);
  EXPECT_LT(errors(40, 0, corrected).pixels, 0.004);
  EXPECT_LT(errors(10, 0, corrected).pixels, 0.006);
  EXPECT_LT(errors(5, 0, corrected).pixels, 0.03);
  EXPECT_LT(errors(10, 5, corrected).pixels, 0.035);
}

TEST_P(Accuracy, AveragingTheCorrectionAlongContoursLowersItsNoise) {
  const double alone = errors(40, 5, {.curvature_correction = true}).pixels;
  EXPECT_LT(errors(40, 5, {.curvature_correction = true, .contours = true}).pixels, 0.9 * alone);
}

TEST_P(Accuracy, TheCorrectionTakesTheBlurOfTheOptics) {
  // A disc under a Gaussian blur, by summing the blur over the disc's area.
  constexpr double radius = 9;
  constexpr double blur = 1.5;
  const scenes::Disc disc{24.3, 23.8, radius};
  const Array sharp =
      image_of<double>(48, 48, [&](int x, int y) { return scenes::coverage(disc, x, y); });
  const ReferenceDetector blurrer(sharp, {.sigma = blur});
  const Array image = image_of<float>(
      48, 48, [&](int x, int y) { return 200 * blurrer.derivatives_at(x, y)[0][0]; });
  const auto edgels = detect(image, {.curvature_correction = true, .optical_sigma = blur});
  ASSERT_GT(edgels.size(), 80U);
  for (const ExactEdgel& e : edgels) EXPECT_NEAR(scenes::signed_distance(disc, e.x, e.y), 0, 0.015);
}

TEST_P(Accuracy, TheCorrectionStaysBoundedAtACorner) {
  const Array image =
      image_of<float>(40, 40, [](int x, int y) { return x > 19 && y > 19 ? 200 : 0; });
  const auto plain = detect(image);
  const auto corrected = detect(image, {.curvature_correction = true});
  ASSERT_EQ(plain.size(), corrected.size());
  for (std::size_t i = 0; i < plain.size(); ++i) {
    EXPECT_LT(std::hypot(plain[i].x - corrected[i].x, plain[i].y - corrected[i].y), 0.5);
  }
}

TEST_P(Accuracy, OtherGridsAreAsExact) {
  EXPECT_LT(errors(line, 0, {.grid = 1}).pixels, 0.005);
  EXPECT_LT(errors(line, 0, {.grid = 4}).pixels, 0.0032);
}

}  // namespace
}  // namespace calotype::test
