#include <numbers>

#include "host/scenes/random.hpp"
#include "tests/clean/checks.hpp"
#include "tests/support/seeded_property.hpp"

namespace calotype::test {
namespace {

using ::testing::IsEmpty;
using Negative = CleanOptions::Negative;

const scenes::RadioField& field() {
  static const scenes::RadioField shared = scenes::radio_field(128);
  return shared;
}

CleanInput usual() { return {field().dirty, field().double_psf}; }

Array gaussian(int side, const Beam& beam) {
  Array image(DType::f32, {side, side});
  const int middle = side / 2;
  for (int y = -middle; y < side - middle; ++y) {
    for (int x = -middle; x < side - middle; ++x) {
      const double u = (x * std::cos(beam.angle) + y * std::sin(beam.angle)) / beam.major;
      const double v = (y * std::cos(beam.angle) - x * std::sin(beam.angle)) / beam.minor;
      image.at<float>(y + middle, x + middle) = static_cast<float>(std::exp2(-4 * (u * u + v * v)));
    }
  }
  return image;
}

/// Searches every pixel, in double.
Array plain_hogbom(const View& dirty, const View& psf, int iterations) {
  const Array model = filled_plane(dirty.columns(), dirty.rows(), 0);
  const std::int64_t width = dirty.columns();
  std::vector<double> residual(dirty.size());
  for (std::int64_t n = 0; n < dirty.size(); ++n)
    residual[n] = dirty.at<float>(n / width, n % width);
  for (int iteration = 0; iteration < iterations; ++iteration) {
    const std::int64_t top =
        std::ranges::max_element(residual, {}, [](double v) { return std::abs(v); }) -
        residual.begin();
    const double flux = 0.1 * residual[top];
    model.span<float>()[top] += static_cast<float>(flux);
    for (std::int64_t n = 0; n < dirty.size(); ++n) {
      const std::int64_t x = n % width - top % width + psf.columns() / 2;
      const std::int64_t y = n / width - top / width + psf.rows() / 2;
      if (x >= 0 && y >= 0 && x < psf.columns() && y < psf.rows())
        residual[n] -= flux * psf.at<float>(y, x);
    }
  }
  return model;
}

class Cleaning : public OnEachBackend {
 protected:
  Cleaned run(const CleanInput& input, const CleanOptions& options) {
    return Cleaner(context, options).run(input);
  }
};

TEST(RadioFields, HaveTheirPublishedPeak) {
  EXPECT_NEAR(scenes::radio_field(256).dirty.at<float>(183, 84), 0.772999, 2e-6);
}

TEST(Beams, AreFittedToTheMainLobeAtAnyAngleAndSampling) {
  for (const Beam beam : {Beam{9, 4, std::numbers::pi / 6}, {30, 29, 2}, {2.6, 2, 2.8}}) {
    const Beam fitted = fit_beam(gaussian(101, beam));
    EXPECT_NEAR(fitted.major, beam.major, 0.05);
    EXPECT_NEAR(fitted.minor, beam.minor, 0.05);
    EXPECT_NEAR(fitted.angle, beam.angle, beam.minor > 3 ? 0.001 : 0.07);
  }
  const Array winged = gaussian(101, {8.7, 8, 1});
  const Array wings = gaussian(101, {60, 20, 0});
  for (int n = 0; n < 101 * 101; ++n) winged.span<float>()[n] += 0.1F * wings.span<float>()[n];
  EXPECT_NEAR(fit_beam(winged).major, 8.7, 0.9);
  EXPECT_TRUE(fit_beam(filled_plane(5, 5, NAN)).empty());
}

TEST_P(Cleaning, TheResidualIsTheDirtyImageLessTheModelsResponseInEveryMode) {
  check_seeded(24, [&] {
    const auto pick = [](int least, int most) {
      return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
    };
    const auto middle = [](const View& plane, int width, int height) {
      const std::int64_t centre = plane.rows() / 2;
      return plane.slice(0, centre - height / 2, centre - height / 2 + height)
          .slice(1, centre - width / 2, centre - width / 2 + width);
    };
    const Array dirty = Context().copy_to_host(middle(field().dirty, pick(1, 128), pick(1, 128)));
    if (dirty.size() > 1 && pick(0, 1) == 1) dirty.span<float>()[0] = NAN;
    const Array start = filled_plane(dirty.columns(), dirty.rows(), 1e-5F);
    const CleanInput input{dirty,
                           middle(field().double_psf, pick(15, 256), pick(15, 256)),
                           {},
                           pick(0, 2) == 0 ? start : Array()};
    const auto method = static_cast<Method>(pick(0, 2));
    const Cleaned result = run(input, {.method = method,
                                       .exact = method == Method::hogbom && pick(0, 1) == 1,
                                       .niter = 300,
                                       .local_rms = pick(0, 3) == 0,
                                       .shape = static_cast<CleanOptions::Shape>(pick(0, 1))});
    RC_ASSERT(residual_error(input, result) < 1e-5);
  });
}

TEST_P(Cleaning, ExactHogbomTakesThePlainLoopsSteps) {
  const Cleaned result =
      run({field().dirty, field().psf()}, {.method = Method::hogbom, .exact = true, .niter = 400});
  EXPECT_LT(largest_difference(result.model, plain_hogbom(field().dirty, field().psf(), 400)),
            1e-5);
  EXPECT_EQ(result.stop, StopReason::iterations);
}

TEST_P(Cleaning, ExactHogbomIsProvedOnAnImageTooLargeToList) {
  static const scenes::RadioField large = scenes::radio_field(384);
  static const Array plain = plain_hogbom(large.dirty, large.psf(), 250);
  const Cleaned result =
      run({large.dirty, large.psf()}, {.method = Method::hogbom, .exact = true, .niter = 250});
  EXPECT_LT(largest_difference(result.model, plain), 1e-5);
}

TEST_P(Cleaning, CornwellGoesOnWithinAMaskThatHoldsNoPoint) {
  const Array blob = gaussian(128, {30, 30});
  const Cleaned result = run({blob, gaussian(128, {4, 4})},
                             {.method = Method::cornwell, .threshold = 0.01, .auto_mask = 5});
  EXPECT_GT(figure(result.report, "last_peak"), 0);
  EXPECT_LT(largest_difference(result.residual, filled_plane(128, 128, 0)), 0.03);
}

TEST_P(Cleaning, ZerosThatPadAnImageAreNotItsNoise) {
  const Array dirty = filled_plane(100, 100, 0);
  scenes::Random random(3);
  for (int n = 0; n < 4000; ++n) dirty.span<float>()[n] = static_cast<float>(random.normal());
  const Cleaned result = run({dirty, gaussian(9, {2.5, 2.5})}, {});
  EXPECT_EQ(result.stop, StopReason::nothing_to_clean);
  EXPECT_NEAR(figure(result.report, "noise"), 1, 0.06);
}

TEST_P(Cleaning, TiesGoToTheLowestRowAndThenColumn) {
  const Array dirty = filled_plane(40, 30, 0);
  for (const auto& [x, y] : {std::pair(3, 20), {31, 7}, {9, 7}}) dirty.at<float>(y, x) = 1;
  const Cleaned result = run({dirty, gaussian(5, {2, 2})}, {.method = Method::hogbom, .niter = 1});
  EXPECT_THAT(result.components, ::testing::ElementsAre(::testing::FieldsAre(
                                     9, 7, 0, ::testing::DoubleNear(0.1, 1e-7))));
}

TEST_P(Cleaning, WithNoOptionsItRecoversTheSkysFluxAndStops) {
  const Cleaned result = run(usual(), {});
  double flux = 0;
  for (const float pixel : field().sky.span<float>()) flux += pixel;
  EXPECT_EQ(result.stop, StopReason::sigma);
  EXPECT_NEAR(figure(result.report, "flux"), flux, 0.03 * flux);
  EXPECT_LT(figure(result.report, "noise"), 3e-4);
}

TEST_P(Cleaning, RestoresWithTheGivenBeamAndDoesNotWrap) {
  const Array dirty = filled_plane(61, 61, 0);
  dirty.at<float>(0, 0) = 2;
  const Beam beam{8, 3, 0.5};
  const Cleaned result = run({.dirty = dirty, .psf = filled_plane(1, 1, 4), .beam = beam},
                             {.method = Method::hogbom, .niter = 1, .gain = 1});
  const Array wanted = gaussian(121, beam);
  for (float& pixel : wanted.span<float>()) pixel *= 2;
  EXPECT_LT(largest_difference(result.restored, wanted.slice(0, 60, 121).slice(1, 60, 121)), 2e-6);
  EXPECT_EQ(figure(result.report, "psf_peak"), 4);
}

TEST_P(Cleaning, ComponentsLieOnlyWhereTheMaskIsFiniteAndNotZero) {
  const Array mask = filled_plane(128, 128, NAN);
  for (int n = 0; n < 50 * 60; ++n) mask.at<float>(40 + n / 50, 30 + n % 50) = 1;
  for (const Method method : {Method::multiscale, Method::hogbom, Method::cornwell}) {
    const Cleaned result =
        run({field().dirty, field().double_psf, mask}, {.method = method, .niter = 300});
    ASSERT_FALSE(result.components.empty());
    for (const Component& component : result.components)
      EXPECT_EQ(mask.at<float>(component.y, component.x), 1);
  }
}

TEST_P(Cleaning, TheBorderAndTheNoiseMapSteerTheSearch) {
  const Array dirty = filled_plane(40, 40, 0);
  dirty.at<float>(2, 2) = 3;
  dirty.at<float>(10, 10) = 2;
  dirty.at<float>(30, 30) = 1;
  const Array noise = filled_plane(40, 40, 1);
  noise.at<float>(10, 10) = 5;
  const Array psf = gaussian(5, {2, 2});
  const CleanOptions options{.method = Method::hogbom, .niter = 1, .border = 10};
  EXPECT_EQ(run({dirty, psf}, options).components.at(0).x, 10);
  EXPECT_EQ(run({.dirty = dirty, .psf = psf, .noise = noise}, options).components.at(0).x, 30);
}

TEST_P(Cleaning, LocalNoiseKeepsItOutOfANoisyCorner) {
  const Array dirty = filled_plane(200, 200, 0);
  scenes::Random random(1);
  for (int n = 0; n < 40000; ++n)
    dirty.span<float>()[n] = static_cast<float>(random.normal() * (n % 200 < 60 ? 10 : 1));
  dirty.at<float>(100, 170) = 20;
  const Cleaned result =
      run({dirty, filled_plane(1, 1, 1)},
          {.method = Method::hogbom, .niter = 1, .local_rms = true, .beam_size = 1.5});
  EXPECT_EQ(result.components.at(0).x, 170);
}

TEST_P(Cleaning, ABlankInAnyColumnIsNeverPickedAndSpoilsNothing) {
  const Array psf = gaussian(15, {5, 5, 0});
  for (const int width : {7, 23, 36}) {
    for (int blank = 1; blank < width; ++blank) {
      const Array dirty = filled_plane(width, 5, 0);
      dirty.at<float>(2, blank - 1) = 1;
      dirty.at<float>(2, blank) = NAN;
      const Cleaned result = run({dirty, psf}, {.method = Method::hogbom, .niter = 30});
      ASSERT_EQ(result.model.at<float>(2, blank), 0) << blank << " of " << width;
      ASSERT_EQ(std::ranges::count_if(result.residual.span<float>(),
                                      [](float value) { return std::isnan(value); }),
                1);
    }
  }
}

TEST_P(Cleaning, EachStopHasItsReason) {
  EXPECT_EQ(run(usual(), {.niter = 7}).report.count("iterations"), 7);
  const Cleaned deep = run(usual(), {.threshold = 0.01});
  EXPECT_EQ(deep.stop, StopReason::threshold);
  EXPECT_LE(figure(deep.report, "last_peak"), 0.01);
  EXPECT_EQ(run(usual(), {.auto_threshold = 5}).stop, StopReason::sigma);
  const Cleaned part = run(usual(), {.threshold = 0.001, .mgain = 0.8});
  EXPECT_TRUE(part.wants_major_cycle);
  EXPECT_NEAR(figure(part.report, "last_peak") / figure(part.report, "first_peak"), 0.19, 0.011);

  const Array dirty = filled_plane(20, 20, 0);
  dirty.at<float>(5, 5) = 1;
  dirty.at<float>(15, 15) = -0.5;
  const auto with = [&](Negative negative) {
    return run(
        {dirty, filled_plane(1, 1, 1)},
        {.method = Method::hogbom, .threshold = 0.1, .negative = negative, .restore = false});
  };
  EXPECT_EQ(with(Negative::stop).stop, StopReason::negative_component);
  EXPECT_EQ(with(Negative::stop).report.count("iterations"), 7);
  EXPECT_EQ(with(Negative::forbid).components.size(), 1);
  EXPECT_EQ(with(Negative::allow).components.size(), 2);
}

TEST_P(Cleaning, NoiseAloneIsDoneAtOnce) {
  const Array dirty = filled_plane(64, 64, 0);
  scenes::Random random(3);
  for (float& pixel : dirty.span<float>()) pixel = static_cast<float>(random.normal());
  const Cleaned result = run({dirty, gaussian(64, {3, 3})}, {.threshold = 10, .mgain = 0.8});
  EXPECT_EQ(result.stop, StopReason::nothing_to_clean);
  EXPECT_FALSE(result.wants_major_cycle);
  EXPECT_THAT(result.components, IsEmpty());
  EXPECT_EQ(largest_difference(result.restored, dirty), 0);
}

TEST_P(Cleaning, ScalesWithoutAPointEndAndOneTooLargeIsDropped) {
  const Cleaned result = run(usual(), {.threshold = 0.002, .scales = "10,25,50,500"});
  EXPECT_EQ(result.scales.size(), 3);
  EXPECT_THAT(result.report, warns_of("Scale 500"));
  EXPECT_LT(figure(result.report, "last_peak"), 0.2 * figure(result.report, "first_peak"));
}

TEST_P(Cleaning, JoinedChannelsSharePlacesAndKeepTheirFluxesPastAFlaggedOne) {
  const Array brighter = context.copy_to_host(field().dirty);
  for (float& pixel : brighter.span<float>()) pixel *= 3;
  const Array flagged = filled_plane(128, 128, NAN);
  const std::vector<CleanInput> channels{
      usual(), {flagged, flagged}, {brighter, field().double_psf}, {flagged, field().double_psf}};
  const std::vector<Cleaned> results = Cleaner(context, {.threshold = 0.02}).run_joined(channels);
  EXPECT_NEAR(figure(results[2].report, "flux") / figure(results[0].report, "flux"), 3, 1e-4);
  EXPECT_NEAR(figure(results[0].report, "flux"),
              figure(run(usual(), {.threshold = 0.01}).report, "flux"), 0.01);
  EXPECT_LT(residual_error(channels[2], results[2]), 1e-5);
  EXPECT_TRUE(results[1].beam.empty());
  EXPECT_THAT(results[1].report, warns_of("passed through"));
  EXPECT_THAT(results[3].report, warns_of("is blank"));
}

TEST_P(Cleaning, APlaceThatIsBlankInOneJoinedChannelIsCleanedInTheOthers) {
  const Array halved = context.copy_to_host(field().dirty);
  std::ranges::fill(halved.span<float>().first(64 * 128), NAN);
  const std::vector<CleanInput> channels{usual(), usual(), usual(), {halved, field().double_psf}};
  const Cleaned first = Cleaner(context, {.threshold = 0.01}).run_joined(channels)[0];
  EXPECT_LT(std::ranges::max(first.residual.span<float>()), 0.03);
}

TEST_P(Cleaning, ABackgroundIsNotCleanedWithoutEnd) {
  const Array raised = context.copy_to_host(field().dirty);
  for (float& pixel : raised.span<float>()) pixel += 0.02F;
  const Cleaned result =
      run({raised, field().double_psf}, {.method = CleanOptions::Method::hogbom});
  EXPECT_EQ(result.stop, StopReason::sigma);
  EXPECT_LT(result.report.count("iterations"), 5000);
  EXPECT_THAT(result.report, warns_of("background"));
}

TEST_P(Cleaning, PlanesSideBySideAndAnyThreadCountGiveTheSameBytes) {
  const CleanOptions options{.threshold = 0.01};
  const Cleaned alone = Cleaner(make_context(GetParam(), 1), options).run(usual());
  Cleaner cleaner(make_context(GetParam(), 3), options);
  EXPECT_EQ(largest_difference(cleaner.run(usual()).restored, alone.restored), 0);

  // A lane has a context of its own, and so the machine's profile.
  const Cleaned own = Cleaner(Context({context.device().location}), options).run(usual());
  std::vector<Cleaned> results(5);
  cleaner.for_each_plane(
      5, [&](std::int64_t plane, Cleaner& lane) { results[plane] = lane.run(usual()); });
  for (const Cleaned& result : results)
    EXPECT_EQ(largest_difference(result.restored, own.restored), 0);
}

TEST_P(Cleaning, ThreadsThatShareALongListGiveTheSameBytes) {
  const scenes::RadioField wide = scenes::radio_field(500);
  for (const Method method : {Method::multiscale, Method::hogbom}) {
    const auto clean_on = [&](int threads) {
      return Cleaner(make_context(GetParam(), threads), {.method = method, .threshold = 0.002})
          .run({wide.dirty, wide.double_psf});
    };
    EXPECT_EQ(largest_difference(clean_on(3).model, clean_on(1).model), 0);
  }
}

TEST_P(Cleaning, MinorCyclesAskForMajorOnesUntilTheThreshold) {
  MinorCycle cycle(context, {.threshold = 0.01, .mgain = 0.7}, field().double_psf, 128, 128);
  Cleaned state = cycle.run(field().dirty);
  int cycles = 1;
  for (; state.wants_major_cycle && cycles < 20; ++cycles)
    state = cycle.run(state.residual, state.model);
  EXPECT_THAT(cycles, ::testing::AllOf(::testing::Ge(3), ::testing::Le(5)));
  EXPECT_EQ(state.stop, StopReason::threshold);
  EXPECT_LT(residual_error(usual(), state), 1e-5);
}

TEST_P(Cleaning, ACallerMayBringKernelsAndSeeEachScale) {
  const Array point = filled_plane(1, 1, 1);
  const Array box = filled_plane(5, 3, 2);
  MinorCycle cycle(context, {.threshold = 0.05}, field().double_psf, 128, 128,
                   std::vector<View>{point, box});
  const Cleaned result = cycle.run(field().dirty);
  EXPECT_GT(result.scales.at(1).iterations, 0);
  EXPECT_LT(residual_error(usual(), result), 1e-5);
  double mean = 0;
  for (int n = 0; n < 15; ++n) mean += field().dirty.at<float>(59 + n / 5, 48 + n % 5) / 15;
  EXPECT_NEAR(cycle.at_each_scale(field().dirty).at(1).at<float>(60, 50), mean, 1e-6);
}

TEST_P(Cleaning, RefusesWhatCannotWork) {
  using enum Error::Kind;
  EXPECT_THAT([&] { Cleaner(context, {.exact = true}); }, fails_with(invalid_option, "hogbom"));
  EXPECT_THAT([&] { run({field().dirty, field().psf(), filled_plane(3, 3, 1)}, {}); },
              fails_with(invalid_input, "the mask is 3 x 3"));
  EXPECT_THAT([&] { Cleaner(context).run(usual(), [](double) { return false; }); },
              fails_with(cancelled, "cancelled"));
}

CALOTYPE_ON_EACH_BACKEND(Cleaning);

}  // namespace
}  // namespace calotype::test
