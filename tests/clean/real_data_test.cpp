// CLEAN against WSClean's and ASKAP's results, and on a sky whose truth is known.
#include <numbers>
#include <sstream>

#include "host/clean/beam.hpp"
#include "host/clean/stages.hpp"
#include "tests/clean/checks.hpp"

namespace calotype::test {
namespace {

double rms(const View& plane) {
  double squares = 0;
  for (const float value : plane.span<float>()) squares += value * value;
  return std::sqrt(squares / plane.size());
}

Array convolved(const View& plane, const View& kernel) {
  const Context context;
  clean::Stages stages(context.engine());
  const clean::LinearFilter filter(stages, clean::Size::of(plane), kernel,
                                   {kernel.columns() / 2, kernel.rows() / 2});
  return context.copy_to_host(filter(plane));
}

class CleaningRealData : public OnEachBackend {
 protected:
  void SetUp() override { CALOTYPE_REQUIRE_TEST_DATA(); }

  Cleaned m87(const char* psf, CleanOptions options,
              const View& dirty = radio_image("m87-dirty.fits")) {
    options.beam_size = 3.54;
    return Cleaner(context, options).run({dirty, radio_image(psf)});
  }
};

TEST_P(CleaningRealData, ExactHogbomGivesWscleansModel) {
  const Cleaned result =
      m87("m87-psf.fits", {.method = Method::hogbom, .exact = true, .niter = 1000});
  EXPECT_LT(largest_difference(result.model, radio_image("ref/m87-hogbom1000-model.fits.gz")),
            1e-5);
  EXPECT_NEAR(result.beam.major * 0.25, 2.549, 0.03);
  EXPECT_NEAR(result.beam.minor * 0.25, 1.361, 0.03);
}

TEST_P(CleaningRealData, ExactHogbomGivesAskapsModel) {
  static const scenes::RadioField field = scenes::radio_field(1024);
  const Array wanted = filled_plane(1024, 1024, 0);
  std::istringstream lines(read_test_text("clean/ref/f1024-hogbom1000-components.csv"));
  std::string heading;
  std::getline(lines, heading);
  char comma = 0;
  for (int x = 0, y = 0; lines >> x >> comma >> y >> comma;) lines >> wanted.at<float>(y, x);
  const Cleaned result =
      Cleaner(context, {.method = Method::hogbom, .exact = true, .niter = 1000, .restore = false})
          .run({field.dirty, field.psf()});
  EXPECT_LT(largest_difference(result.model, wanted), 1e-5);
}

TEST_P(CleaningRealData, M87WithTheDoublePsf) {
  const auto check = [&](const CleanOptions& options, double flux, double millijansky) {
    const Cleaned result = m87("m87-psf2x.fits", options);
    EXPECT_NEAR(figure(result.report, "flux"), flux, 0.03 * flux);
    EXPECT_LT(1e3 * rms(result.residual), 1.03 * millijansky);
  };
  check({.method = Method::hogbom, .niter = 1000}, 2.748, 0.73);
  check({.method = Method::hogbom, .threshold = 0.002}, 2.746, 0.85);
  check({.threshold = 0.002}, 2.862, 0.84);
  check({.method = Method::cornwell, .threshold = 0.002, .scales = "0,6,12,24"}, 2.798, 0.79);
}

TEST_P(CleaningRealData, M31IsAsGoodAsThePrototypes) {
  const Array truth = radio_image("m31-truth.fits");
  const Array psf = scenes::radio_field(256).double_psf;
  const Array dirty = convolved(truth, psf);
  const auto check = [&](CleanOptions options, double flux, double decibels) {
    options.niter = options.method == Method::cornwell ? 8000 : 50000;
    options.beam_size = 3;
    const Cleaned result = Cleaner(context, options).run({dirty, psf});
    const Array smooth = convolved(truth, clean::beam_image(result.beam, 100));
    const double signal = rms(smooth);
    for (std::int64_t n = 0; n < smooth.size(); ++n)
      smooth.span<float>()[n] -= result.restored.span<float>()[n];
    EXPECT_NEAR(figure(result.report, "flux"), flux, 0.03 * flux);
    EXPECT_GT(20 * std::log10(signal / rms(smooth)), 0.97 * decibels);
  };
  check({.threshold = 0.2}, 1482, 35.9);
  check({.threshold = 0.02}, 1496, 41.4);
  check({.method = Method::cornwell, .threshold = 0.2, .scales = "0,6,12,24"}, 1487, 37.7);
  check({.method = Method::cornwell, .threshold = 0.02, .scales = "0,6,12,24"}, 1496, 42.3);
}

TEST_P(CleaningRealData, TheGuardGoesBackToTheBestStateUnderACutPsf) {
  const Cleaned exact =
      m87("m87-psf.fits", {.method = Method::hogbom, .exact = true, .threshold = 0.002});
  EXPECT_NEAR(figure(exact.report, "diverged_at"), 2043, 5);
  EXPECT_NEAR(exact.report.count("iterations"), 978, 5);
  EXPECT_NEAR(figure(exact.report, "last_peak"), 0.0167, 0.0002);
  for (const Method method : {Method::hogbom, Method::multiscale, Method::cornwell}) {
    const Cleaned result = m87("m87-psf.fits", {.method = method, .threshold = 0.002});
    EXPECT_EQ(result.stop, StopReason::diverged);
    EXPECT_LT(rms(result.residual), 0.02);
    EXPECT_THAT(result.report, warns_of("twice the image's size"));
  }
}

TEST_P(CleaningRealData, OneBlankPixelChangesLittleAndStaysBlank) {
  const Array dirty = radio_image("m87-dirty.fits");
  const Cleaned whole = m87("m87-psf2x.fits", {.threshold = 0.01}, dirty);
  dirty.at<float>(60, 70) = NAN;
  const Cleaned holed = m87("m87-psf2x.fits", {.threshold = 0.01}, dirty);
  EXPECT_NEAR(figure(holed.report, "flux"), figure(whole.report, "flux"), 0.005);
  EXPECT_GT(holed.scales.at(1).iterations, 0);
  EXPECT_TRUE(std::isnan(holed.restored.at<float>(60, 70)));
}

TEST_P(CleaningRealData, PaddingWithZerosGivesTheModelThatBlanksGive) {
  const auto padded = [&](float value) {
    const Array dirty = radio_image("m87-dirty.fits");
    for (int y = 0; y < 256; ++y) {
      for (int x = 0; x < 256; ++x) {
        if (std::hypot(x - 128, y - 128) > 100) dirty.at<float>(y, x) = value;
      }
    }
    const Cleaned result = m87("m87-psf2x.fits", {}, dirty);
    EXPECT_LT(residual_error({dirty, radio_image("m87-psf2x.fits")}, result), 1e-5);
    return result.model;
  };
  EXPECT_EQ(largest_difference(padded(0), padded(NAN)), 0);
}

TEST_P(CleaningRealData, SigmaIsTakenAgainUntilItSettles) {
  const Cleaned result =
      m87("m87-psf2x.fits", {.method = Method::hogbom, .auto_threshold = 1, .auto_mask = 5});
  float peak = 0;
  for (const float value : result.residual.span<float>()) peak = std::max(peak, std::abs(value));
  EXPECT_LT(peak, 0.031);
}

CALOTYPE_ON_EACH_BACKEND(CleaningRealData);

}  // namespace
}  // namespace calotype::test
