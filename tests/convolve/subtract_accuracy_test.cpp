// Subtraction against the known truth of synthetic star fields.
#include <algorithm>
#include <numeric>

#include "calotype/convolve.hpp"

#include "tests/convolve/subtraction_checks.hpp"
#include "tests/support/devices.hpp"

namespace calotype::test {
namespace {

using scenes::Star;
using scenes::star_field;
using scenes::StarField;
using scenes::StarFieldSettings;

class SubtractAccuracy : public OnEachBackend {
 protected:
  Subtraction subtract(const StarField& field, const SubtractOptions& options = {},
                       const SubtractExtras& extras = {}) {
    return Subtractor(context, options).run(field.science.view(), field.reference.view(), extras);
  }
};
CALOTYPE_ON_EACH_BACKEND(SubtractAccuracy);

/// A template noisier than the science frame, so that the noise is far from white.
StarFieldSettings shallow_template() {
  StarFieldSettings settings = small_field();
  settings.template_sky = 1500;
  return settings;
}

StarFieldSettings sharp_science() {
  StarFieldSettings settings = small_field();
  settings.template_sigma = 2.6;
  settings.science_sigma = 1.6;
  settings.flux_ratio = 2;
  settings.science_sky = 1500;
  return settings;
}

TEST_P(SubtractAccuracy, MeetsTheScoresOfWorkloadC) {
  static const StarField field = star_field();
  const Subtraction result = subtract(field, {.decorrelate = false});
  const scenes::DifferenceScores scores = score_difference(field, result.difference.image);
  EXPECT_LT(scores.all, 1.0074);
  EXPECT_LT(scores.bright, 1.05);
  EXPECT_NEAR(figure(result.report, "flux_ratio"), 0.8, 0.002);
  EXPECT_NEAR(figure(result.report, "template_fwhm"), 1.5 * 2.3548, 0.05);
  EXPECT_NEAR(figure(result.report, "science_fwhm"), 2.22 * 2.3548, 0.1);
  EXPECT_NEAR(figure(result.report, "background"), 310 - 0.8 * 100, 0.3);
  EXPECT_NEAR(figure(result.report, "score"), 1, 0.02);
  EXPECT_EQ(figure(result.report, "kernel_degree"), 2);
  EXPECT_THAT(result.report.warnings, ::testing::IsEmpty());

  EXPECT_GT(scores.neighbour_correlation, 0.004);
  EXPECT_NEAR(score_difference(field, subtract(field).difference.image).neighbour_correlation, 0,
              0.001);
}

TEST_P(SubtractAccuracy, GivesTrueErrorsAndWhiteNoiseInEitherDirection) {
  for (const StarFieldSettings& settings : {shallow_template(), sharp_science()}) {
    const StarField field = star_field(settings);
    const Subtraction plain = subtract(field, {.decorrelate = false});
    EXPECT_EQ(plain.fit.convolved_science, settings.science_sigma < settings.template_sigma);
    EXPECT_NEAR(figure(plain.report, "flux_ratio") / settings.flux_ratio, 1, 0.01);
    EXPECT_NEAR(noise_of(plain.difference).variance, 1, 0.015);
    EXPECT_GT(noise_of(plain.difference).neighbour_correlation, 0.04);

    const Subtraction white = subtract(field);
    EXPECT_NEAR(noise_of(white.difference).variance, 1, 0.015);
    EXPECT_NEAR(noise_of(white.difference).neighbour_correlation, 0, 0.01);
    EXPECT_TRUE(same_bytes(white.difference.mask, plain.difference.mask));
  }
}

TEST_P(SubtractAccuracy, RecoversInjectedSourcesWithTrueErrorBars) {
  for (StarFieldSettings settings : {shallow_template(), sharp_science()}) {
    settings.width = settings.height = 801;
    for (int y = 40; y < 780; y += 60) {
      for (int x = 40; x < 780; x += 60) settings.injected.push_back({x + 0.3, y - 0.2, 20000});
    }
    const Subtraction result = subtract(star_field(settings));
    double flux = 0;
    double squared_pulls = 0;
    for (const Star& source : settings.injected) {
      const Photometry found = box_photometry(result.difference.view(), source, 11);
      flux += found.flux / source.flux;
      squared_pulls += std::pow((found.flux - source.flux) / found.error, 2);
    }
    EXPECT_NEAR(flux / settings.injected.size(), 1, 0.015);
    EXPECT_NEAR(std::sqrt(squared_pulls / settings.injected.size()), 1, 0.2);
  }
}

TEST_P(SubtractAccuracy, TheSavedFitReproducesTheDifference) {
  for (const StarFieldSettings& settings : {small_field(), sharp_science()}) {
    StarField field = star_field(settings);
    field.science.x0 = field.reference.x0 = 5000;
    field.science.y0 = field.reference.y0 = -70;
    const Subtraction result =
        subtract(field, {.decorrelate = false, .varying_flux = true}, {.keep_matched = true});
    const KernelFit& fit = result.fit;
    const MaskedImage& source = fit.convolved_science ? field.science : field.reference;
    const MaskedImage& target = fit.convolved_science ? field.reference : field.science;
    const Convolved again = Convolver(context, fit.kernel, {.normalize = false}).run(source.view());

    const int rim = fit.kernel.left();
    for (int y = rim; y < settings.height - rim; y += 7) {
      for (int x = rim; x < settings.width - rim; x += 8) {
        const std::vector<double> terms = fit.background_terms.at(x + 5000, y - 70);
        const std::vector<double> taps = fit.kernel.at(x + 5000, y - 70);
        const double divisor = fit.convolved_science ? -std::reduce(taps.begin(), taps.end()) : 1;
        const double matched =
            again.image.at<float>(y, x) +
            std::inner_product(terms.begin(), terms.end(), fit.background.begin(), 0.0);
        const double tolerance = 1e-3 + 1e-6 * std::abs(again.image.at<float>(y, x));
        ASSERT_NEAR(result.matched.at<float>(y, x), matched, tolerance);
        ASSERT_NEAR(result.difference.image.at<float>(y, x),
                    (target.image.at<float>(y, x) - matched) / divisor, 2 * tolerance);
        const double variance = target.variance.at<float>(y, x) + again.variance.at<float>(y, x);
        ASSERT_NEAR(result.difference.variance.at<float>(y, x) * divisor * divisor / variance, 1,
                    1e-5);
      }
    }
    EXPECT_TRUE(std::isnan(result.matched.at<float>(rim - 1, 100)));
  }
}

TEST_P(SubtractAccuracy, FindsAKnownKernelWithoutNoise) {
  // Lopsided, and within the span of the basis. The first size outgrows a GPU's shared memory.
  for (const int stamp_size : {171, 33, 9}) {
    const std::vector<KernelModel::ModulatedGaussian> shapes{{1, 2}, {2, 1}};
    KernelModel truth = KernelModel::alard_lupton(13, shapes);
    truth.coefficients = {1.3, 0.05, -0.02, 0.01, 0.02, 0.03, 0.04, -0.01, 0.02};
    const MaskedImage reference = star_field(small_field()).reference;
    const Convolved science = Convolver(context, truth, {.normalize = false}).run(reference.view());
    const Subtraction result =
        Subtractor(
            context,
            {.basis = "1:2,2:1", .kernel_size = 13, .kernel_degree = 0, .stamp_size = stamp_size})
            .run(science.view(), reference.view());
    EXPECT_THAT(result.fit.kernel.at(0, 0),
                ::testing::Pointwise(::testing::DoubleNear(1e-5), truth.at(0, 0)));
  }
}

TEST_P(SubtractAccuracy, FollowsAVaryingFluxRatioOnRequest) {
  StarFieldSettings settings = small_field();
  settings.flux_slope = 0.1;
  settings.faintest_flux = 20000;
  const StarField field = star_field(settings);
  const Subtraction varying = subtract(field, {.varying_flux = true});
  const std::vector<double> taps = varying.fit.kernel.at(0.75 * settings.width, 150);
  EXPECT_NEAR(std::reduce(taps.begin(), taps.end()), 0.85, 0.01);
  EXPECT_NEAR(noise_of(varying.difference).variance, 1, 0.03);
  EXPECT_GT(noise_of(subtract(field).difference).variance, 1.1);
}

TEST_P(SubtractAccuracy, RejectsVariableStarsAndCosmicRays) {
  StarFieldSettings settings = small_field();
  std::vector<Stamp> stamps = subtract(star_field(settings)).fit.stamps;
  std::erase_if(stamps, [](const Stamp& stamp) { return stamp.status != Stamp::Status::used; });
  const StarField clean = star_field(settings);
  const auto height = [&](const Stamp& stamp) {
    return clean.science.variance.at<float>(stamp.y, stamp.x);
  };
  const Stamp variable = std::ranges::max(stamps, {}, height);
  std::ranges::sort(stamps, {}, height);
  const Stamp hit = stamps[stamps.size() / 2];

  settings.injected = {{variable.x + 0.0, variable.y + 0.0, 8 * height(variable)}};
  const StarField field = star_field(settings);
  field.science.image.at<float>(hit.y + 12, hit.x + 4) -= 2000;
  const Subtraction result = subtract(field);
  const auto status_of = [&](const Stamp& wanted) {
    for (const Stamp& stamp : result.fit.stamps) {
      if (stamp.x == wanted.x && stamp.y == wanted.y) return stamp.status;
    }
    return Stamp::Status::spare;
  };
  EXPECT_EQ(status_of(variable), Stamp::Status::rejected_flux);
  EXPECT_EQ(status_of(hit), Stamp::Status::rejected_residual);
  EXPECT_NEAR(figure(result.report, "flux_ratio"), 0.8, 0.005);
  EXPECT_GT(figure(subtract(field, {.rejection_rounds = 0}).report, "flux_ratio"), 0.82);
}

TEST_P(SubtractAccuracy, TakesARicherBasisForFramesThatAreOffset) {
  const scenes::StarField field = scenes::star_field(small_field());
  MaskedView shifted = field.reference.view();
  shifted.x0 = 3;
  shifted.y0 = -2;
  const Subtraction result = Subtractor(context).run(field.science.view(), shifted);
  EXPECT_NEAR(noise_of(result.difference).variance, 1, 0.1);
}

TEST_P(SubtractAccuracy, CopesWithAFrameAndItself) {
  const MaskedImage frame = star_field(small_field()).reference;
  const Subtraction result = Subtractor(context).run(frame.view(), frame.view());
  EXPECT_NEAR(figure(result.report, "flux_ratio"), 1, 1e-6);
  EXPECT_LT(noise_of(result.difference).variance, 1e-6);
}

}  // namespace
}  // namespace calotype::test
