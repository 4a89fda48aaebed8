// Real pairs, with defaults, against the scores of lsst/ip_diffim.
#include <algorithm>

#include "host/io/convolve/exposure.hpp"
#include "runtime/engine.hpp"
#include "runtime/median.hpp"
#include "tests/convolve/subtraction_checks.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/test_data.hpp"

namespace calotype::test {
namespace {

constexpr int border = 20;

class SubtractRealData : public OnEachBackend {
 protected:
  /// The rms of the difference over all pixels and over those of sources, and the flux ratio.
  struct Scores {
    double all;
    double sources;
    double flux_ratio;
  };

  void read(const std::string& name, const std::string& suffix) {
    const auto exposure = [&](const char* role) {
      return io::read_exposure({{test_data(fmt::format("convolve/{}_{}{}", name, role, suffix))}},
                               context.engine().threads());
    };
    science = exposure("science");
    reference = exposure("template");
  }

  /// Leaves out the border, and as far round every saturated pixel.
  void expect_as_good_as(const Scores& peer, double source_level) {
    const Subtraction result =
        Subtractor(context, {.decorrelate = false}).run(science.view(), reference.view());
    const View& image = science.image;
    const std::span pixels = image.span<float>();
    const double sky = median({pixels.begin(), pixels.end()});

    const Array near_saturation(DType::u8, image.shape());
    std::ranges::fill(near_saturation.span<std::uint8_t>(), 0);
    count_pixels(image, 0, [&](int x, int y) {
      if (std::max(image.at<float>(y, x), reference.image.at<float>(y, x)) < 60000) return false;
      for (int j = std::max(y - border, 0); j <= y + border && j < image.rows(); ++j) {
        for (int i = std::max(x - border, 0); i <= x + border && i < image.columns(); ++i) {
          near_saturation.at<std::uint8_t>(j, i) = 1;
        }
      }
      return true;
    });
    const auto rms_above = [&](double level) {
      double squares = 0;
      const int count = count_pixels(image, border, [&](int x, int y) {
        if (near_saturation.at<std::uint8_t>(y, x) != 0 || image.at<float>(y, x) <= level)
          return false;
        squares += std::pow(result.difference.image.at<float>(y, x), 2);
        return true;
      });
      return std::sqrt(squares / count);
    };
    EXPECT_FALSE(result.fit.convolved_science);
    EXPECT_LT(rms_above(-INFINITY), 1.01 * peer.all);
    EXPECT_LT(rms_above(sky + source_level), 1.01 * peer.sources);
    EXPECT_NEAR(figure(result.report, "flux_ratio") / peer.flux_ratio, 1, 0.01);
  }

  io::Exposure science;
  io::Exposure reference;
};
CALOTYPE_ON_EACH_BACKEND(SubtractRealData);

TEST_P(SubtractRealData, MatchesThePeerOnDecam) {
  CALOTYPE_REQUIRE_TEST_DATA();
  read("decam", ".fits.gz");
  expect_as_good_as({34.87, 80.4, 1.016}, 300);
}

TEST_P(SubtractRealData, MatchesThePeerOnToros) {
  CALOTYPE_REQUIRE_TEST_DATA();
  read("toros", ".fits.fz");
  expect_as_good_as({93.09, 483, 1.002}, 1000);
}

TEST_P(SubtractRealData, ConvolvesTheSharperFrameWhenTheRolesAreSwapped) {
  CALOTYPE_REQUIRE_TEST_DATA();
  read("decam", ".fits.gz");
  const Subtraction result = Subtractor(context).run(reference.view(), science.view());
  EXPECT_TRUE(result.fit.convolved_science);
  EXPECT_NEAR(figure(result.report, "flux_ratio"), 1 / 1.016, 0.01);
}

}  // namespace
}  // namespace calotype::test
