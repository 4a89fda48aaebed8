// Kernel models and their convolution, against lsst/afw's own.
#include <gmock/gmock.h>

#include "calotype/convolve.hpp"

#include "host/io/convolve/exposure.hpp"
#include "host/io/convolve/model_file.hpp"
#include "host/scenes/kernels.hpp"
#include "tests/convolve/reference.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/test_data.hpp"

namespace calotype::test {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::Pointwise;
using Strategy = ConvolveOptions::Strategy;

TEST(KernelModels, TermsGoByTotalDegreeAndThenXFirst) {
  EXPECT_THAT(SpatialTerms{3}.at(2, 3), ElementsAre(1, 2, 3, 4, 6, 9, 8, 12, 18, 27));
  const SpatialTerms chebyshev{2, SpatialTerms::Kind::chebyshev, 0, 8, 10, 14};
  EXPECT_THAT(chebyshev.at(6, 10), ElementsAre(1, 0.5, -1, -0.5, -0.5, 1));
  EXPECT_THAT([] { SpatialTerms::degree_for(4); },
              fails_with(Error::Kind::invalid_input, "1, 3, 6"));
}

TEST(KernelModels, TheAlardLuptonBasisIsIpDiffims) {
  CALOTYPE_REQUIRE_TEST_DATA();
  const KernelModel stored = io::read_kernel_model(test_data("convolve/kernel_B.fits.gz")).kernel;
  const KernelModel ours = scenes::matching_kernel(100, 299);
  EXPECT_THAT(ours.basis, Pointwise(DoubleNear(1e-13), stored.basis));
  EXPECT_THAT(ours.coefficients, Pointwise(DoubleNear(1e-15), stored.coefficients));
}

TEST(KernelModels, ListsOfGaussiansNameWhatIsWrong) {
  constexpr auto kind = Error::Kind::invalid_option;
  EXPECT_THAT([] { parse_gaussians("2,1:x"); }, fails_with(kind, "'x'"));
  EXPECT_THAT([] { parse_gaussians("2:0"); }, fails_with(kind, "above 0"));
  EXPECT_THAT([] { parse_modulated_gaussians("0.7:4,1.5"); }, fails_with(kind, "'1.5'"));
}

TEST(MaskPlanes, ABitHasOneNameAndANameOneBit) {
  MaskPlanes planes = MaskPlanes::standard();
  EXPECT_EQ(planes.bits("sat, NO_DATA,unknown"), 0x102);
  EXPECT_EQ(planes.add("CROSSTALK"), 11);
  EXPECT_THAT([&] { planes.define("OTHER", 0); }, fails_with(Error::Kind::invalid_input, "BAD"));
  EXPECT_THAT([&] { planes.define("BAD", 20); }, fails_with(Error::Kind::invalid_input, "bit 20"));
}

class OnAnHscExposure : public OnEachBackend {};

TEST_P(OnAnHscExposure, EachStrategyIsAtLeastAsExactAsAfw) {
  CALOTYPE_REQUIRE_TEST_DATA();
  ThreadPool alone(1);
  const io::Exposure input =
      io::read_exposure({.image = {test_data("convolve/hsc_calexp.fits")}}, alone);
  for (const Strategy strategy : {Strategy::per_pixel, Strategy::combine}) {
    const auto check = [&](const KernelModel& model, bool normalize) {
      Convolved result = Convolver(context, model, {.normalize = normalize, .strategy = strategy})
                             .run(input.view());
      const ConvolutionErrors errors = errors_of(result.view(), input.view(), model, normalize, 3);
      EXPECT_LT(errors.image, 1.8e-6);
      EXPECT_LT(errors.variance, 2.3e-6);
      EXPECT_EQ(errors.mismatches, 0);
      return result;
    };
    const Convolved a = check(scenes::five_gaussians(), true);
    EXPECT_NEAR(a.image.at<float>(100, 100), -5.667634, 2e-5);
    EXPECT_NEAR(a.variance.at<float>(100, 100), 26.16982, 5e-5);
    const Convolved b = check(scenes::matching_kernel(100, 299), false);
    EXPECT_NEAR(b.image.at<float>(100, 100), -4.9687834, 2e-5);
    EXPECT_NEAR(b.variance.at<float>(100, 100), 16.412333, 5e-5);
    check(scenes::matching_kernel(0, 4095), false);
  }
}

CALOTYPE_ON_EACH_BACKEND(OnAnHscExposure);

}  // namespace
}  // namespace calotype::test
