#include <numbers>

#include "calotype/track.hpp"

#include "host/dic/images.hpp"
#include "host/dic/sectors.hpp"
#include "tests/dic/checks.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/seeded_property.hpp"

namespace calotype::test {
namespace {

using scenes::speckles;
using Options = TrackOptions;
constexpr double degree = std::numbers::pi / 180;

class Tracking : public OnEachBackend {
 protected:
  TrackedFrame track(const Options& options, const View& reference, const View& frame,
                     const std::vector<Domain>& domains) {
    Tracker tracker(context, options);
    tracker.start(reference, domains);
    return tracker.run(frame);
  }
};

TEST_P(Tracking, EveryModelInterpolantAndUpdateFindsItsMotion) {
  const Array reference = speckles(151, 133, {.diameter = 6});
  const std::array<scenes::Motion, 4> motions{
      shift_by(3.3, 0), shift_by(3.3, -2.4), scenes::rigid_motion({75, 66}, 4, {3.3, -2.4}),
      [](Point2 p) {
        return Point2{3.3 + 0.03 * (p.x - 75) + 0.01 * (p.y - 66), -2.4 - 0.02 * (p.x - 75)};
      }};
  const std::array<std::array<double, 6>, 4> truths{
      {{3.3}, {3.3, -2.4}, {3.3, -2.4, 4 * degree}, {3.3, -2.4, 0.03, 0.01, -0.02, 0}}};
  for (int model = 0; model < 4; ++model) {
    const Array frame = frame_under(motions[model], 151, 133, {.diameter = 6});
    for (int mode = 0; mode < 12; ++mode) {
      SCOPED_TRACE(100 * model + mode);
      const SectorMotion sector =
          track({.model = static_cast<Options::Model>(model),
                 .interpolation = static_cast<Options::Interpolation>(mode % 3),
                 .criterion = static_cast<Options::Criterion>(mode / 3 % 2),
                 .update = static_cast<Options::Update>(mode / 6),
                 .guess = Options::Guess::null},
                reference, frame, {Rectangle{35, 26, 115, 106}})
              .sectors[0];
      ASSERT_EQ(sector.status, TrackStatus::ok);
      const double limit = mode % 3 == 0 ? 0.8 : 0.02;
      for (int k = 0; k < 6; ++k)
        EXPECT_NEAR(sector.parameters[k], truths[model][k], k < 2 ? limit : limit / 40);
      EXPECT_EQ(sector.pixels, 81 * 81);
    }
  }
}

TEST_P(Tracking, SmallSectorsDoNotSettleForAChanceMatch) {
  const scenes::SpeckleStyle smooth{.diameter = 8, .type = DType::f32};
  const TrackedFrame result =
      track({}, speckles(300, 300, smooth), frame_under(shift_by(4.3, -3.6), 300, 300, smooth),
            {Rectangle{30, 30, 269, 269, 30, 30}});
  EXPECT_GT(result.report.count("ok"), 800);
  for (const SectorMotion& sector : result.sectors) {
    if (sector.status == TrackStatus::ok) {
      EXPECT_LT(std::hypot(sector.parameters[0] - 4.3, sector.parameters[1] + 3.6), 0.5);
    }
  }
}

TEST_P(Tracking, LightingAndNoiseDoNotBiasTheDefaults) {
  const Array frame = frame_under(shift_by(0.05, 0), 200, 200,
                                  {.contrast = 0.7, .brightness = 30, .noise = 4, .noise_seed = 2});
  const TrackedFrame result =
      track({}, speckles(200, 200, {.noise = 4}), frame, {Rectangle{10, 10, 189, 189, 3, 3}});
  EXPECT_EQ(result.report.count("ok"), 9);
  EXPECT_NEAR(result.deformed.centre.x - result.undeformed.centre.x, 0.05, 0.012);
}

TEST_P(Tracking, ChiIsTheMeanSquaredResidual) {
  const scenes::SpeckleStyle noisy{.noise = 3, .type = DType::f32};
  for (const auto criterion : {Options::Criterion::ssd, Options::Criterion::znssd}) {
    EXPECT_NEAR(track({.criterion = criterion}, speckles(90, 90, {.type = DType::f32}),
                      speckles(90, 90, noisy), {Annulus{45, 45, 5, 35}})
                    .sectors[0]
                    .chi,
                9, 0.6);
  }
}

TEST_P(Tracking, ColourSeesWhatBrightnessCannot) {
  const auto coloured = [](const Array& grey) {
    Array image(DType::f32, {grey.rows(), grey.columns(), 3});
    for (std::int64_t index = 0; index < grey.size(); ++index) {
      const float value = grey.pointer<std::uint8_t>()[index];
      std::ranges::copy(std::array{0.114F * value, 0.0F, -0.299F * value},
                        image.pointer<float>() + 3 * index);
    }
    return image;
  };
  const SectorMotion sector =
      track({.colour = Options::Colour::channels}, coloured(speckles(77, 65)),
            coloured(frame_under(shift_by(1.4, 2.5), 77, 65)), {Rectangle{1, 1, 70, 58}})
          .sectors[0];
  EXPECT_NEAR(sector.parameters[0], 1.4, 0.02);
  EXPECT_NEAR(sector.parameters[1], 2.5, 0.02);
}

TEST_P(Tracking, ALargeTurnIsFoundOrGivenAndDoesNotDilate) {
  const Array reference = speckles(160, 160);
  const Array frame = frame_under(scenes::rigid_motion({80, 80}, 100, {4, -3}), 160, 160);
  for (const char* guess : {"", "4.3,-3,1.75"}) {
    const TrackedFrame result = track({.model = Options::Model::uvq, .user_guess = guess},
                                      reference, frame, {Annulus{80, 80, 15, 65, 2, 3}});
    EXPECT_EQ(result.report.count("ok"), 6);
    EXPECT_NEAR(result.deformed.angle / degree, 100, 0.01);
    EXPECT_NEAR(result.deformed.centre.x, 84, 0.02);
  }
}

TEST_P(Tracking, ATurnRunsOnThroughBlankFrames) {
  Tracker tracker(context, {.model = Options::Model::uvq});
  tracker.start(speckles(120, 120), std::vector<Domain>{Annulus{60, 60, 0, 45}});
  for (const int angle : {70, 0, 0, 280}) {
    const Array frame = frame_under(scenes::rigid_motion({60, 60}, angle), 120, 120,
                                    {.contrast = angle > 0 ? 1.0 : 0.0});
    EXPECT_THAT(tracker.run(frame).deformed.angle / degree,
                testing::NanSensitiveDoubleNear(angle > 0 ? angle : NAN, 0.02));
  }
}

TEST_P(Tracking, LagrangianSectorsKeepRealPositions) {
  const auto motion = [](int frame) {
    return scenes::rigid_motion({70, 60}, 3.0 * frame, {1.4 * frame, 0.45 * frame});
  };
  for (const auto description :
       {Options::Description::lagrangian, Options::Description::strict_lagrangian}) {
    Tracker tracker(context, {.description = description});
    tracker.start(speckles(150, 130, {.diameter = 6}),
                  std::vector<Domain>{Annulus{70, 60, 10, 40, 1, 2}});
    const Array first = tracker.points(1).undeformed;
    TrackedFrame result;
    for (int frame = 1; frame <= 6; ++frame)
      result = tracker.run(frame_under(motion(frame), 150, 130, {.diameter = 6}));
    EXPECT_NEAR(result.deformed.angle / degree, 18, 0.02);
    EXPECT_NEAR(result.deformed.centre.x, 70 + 8.4, 0.01);
    EXPECT_NEAR(result.sectors[0].undeformed.angle / degree, 15, 0.03);
    if (description == Options::Description::lagrangian) continue;
    const Point2 pixel{first.at<double>(7, 0), first.at<double>(7, 1)};
    EXPECT_NEAR(tracker.points(1).deformed.at<double>(7, 1), pixel.y + motion(6)(pixel).y, 0.03);
  }
}

TEST_P(Tracking, FailuresAreFlaggedAndTheErrorModesHold) {
  const auto is_plain = [](int x, int) { return x < 50; };
  const Array plain = speckles(200, 80, {.contrast = 0});
  const Array reference = spliced(plain, speckles(200, 80), is_plain);
  const Array frame = spliced(plain, frame_under(shift_by(6, 0), 200, 80), is_plain);
  const std::vector<Domain> domains{Rectangle{70, 20, 110, 60}, Rectangle{5, 20, 30, 60},
                                    Rectangle{120, 20, 160, 60}, Rectangle{160, 20, 198, 60},
                                    Rectangle{195, 20, 199, 60}};
  const auto statuses = [](const TrackedFrame& result) {
    std::vector<int> codes(result.sectors.size());
    std::ranges::transform(result.sectors, codes.begin(),
                           [](const auto& sector) { return static_cast<int>(sector.status); });
    return codes;
  };
  const TrackedFrame all = track({.model = Options::Model::uv}, reference, frame, domains);
  EXPECT_THAT(statuses(all), testing::ElementsAre(0, 5, 0, 2, 1));
  EXPECT_NEAR(all.deformed.centre.x, 115 + 6, 0.01);
  const TrackedFrame cut =
      track({.on_error = Options::OnError::stop_frame}, reference, frame, domains);
  EXPECT_THAT(statuses(cut), testing::ElementsAre(0, 5, 9, 9, 9));
  EXPECT_TRUE(std::isnan(cut.sectors[2].parameters[0]) && !cut.stopped);
  EXPECT_TRUE(track({.on_error = Options::OnError::stop_all}, reference, frame, domains).stopped);
  EXPECT_EQ(track({.guess = Options::Guess::null, .iterations = 1}, reference, frame, domains)
                .sectors[0]
                .status,
            TrackStatus::iteration_limit);
  EXPECT_EQ(track({}, reference, speckles(200, 80, {.seed = 3}), domains).report.count("ok"), 0);
}

TEST_P(Tracking, ThePyramidIsFloatWithAMirroredBorder) {
  const calotype::Engine::Scope scope(context.engine());
  const dic::ImageStages stages(context.engine());
  const Array image = speckles(23, 9);
  dic::Pyramid pyramid(stages, context.copy_to_device(image), 1);
  const Array coarse = context.copy_to_host(pyramid.level(1).image());
  ASSERT_EQ(coarse.shape(), (Dims{4, 11, 1}));
  constexpr std::array taps{0.05, 0.25, 0.4, 0.25, 0.05};
  const auto mirrored = [](int index) { return index < 0 ? -1 - index : index; };
  for (const auto& [x, y] : {std::pair{0, 0}, {5, 2}, {10, 3}}) {
    double sum = 0;
    for (int k = 0; k < 25; ++k) {
      sum += taps[k % 5] * taps[k / 5] *
             image.at<std::uint8_t>(mirrored(2 * y + k / 5 - 2), mirrored(2 * x + k % 5 - 2));
    }
    EXPECT_NEAR(coarse.at<float>(y, x), sum, 1e-3);
  }
}

CALOTYPE_ON_EACH_BACKEND(Tracking);

TEST(Domains, EachPixelIsInExactlyOneSector) {
  const Context context;
  const Array image = speckles(64, 64);
  const auto covers = [&](const std::vector<Domain>& parts, int sectors, const Domain& whole) {
    Tracker tracker(context);
    tracker.start(image, parts);
    std::vector<std::uint8_t> counts(image.size());
    for (int sector = 0; sector < sectors; ++sector) {
      const Array places = tracker.points(sector).undeformed;
      for (int k = 0; k < places.rows(); ++k)
        ++counts[std::lround(64 * places.at<double>(k, 1) + places.at<double>(k, 0))];
    }
    return std::ranges::equal(counts, mask_of({&whole, 1}, {}, 64, 64).span<std::uint8_t>());
  };
  check_seeded(20, [&] {
    const int a = *rc::gen::inRange(1, 5);
    const int b = *rc::gen::inRange(1, 7);
    RC_ASSERT(covers({Rectangle{3, 5, 60, 41, a, b}}, a * b, Rectangle{3, 5, 60, 41}));
    RC_ASSERT(covers({Annulus{32, 31, 4, 28, a, b}}, a * b, Annulus{32, 31, 4, 28}));
    const Point2 inner{20.0 + a, 20.0 + b};
    RC_ASSERT(covers(
        {Polygon{{{2, 2}, {50, 2}, inner, {2, 50}}}, Polygon{{{50, 2}, {50, 50}, {2, 50}, inner}}},
        2, Rectangle{2, 2, 49, 49}));
  });
}

TEST(Domains, AMovedSectorHasThePixelsThatCameFromIt) {
  const std::vector<Domain> ring{Annulus{60, 50, 12, 35}};
  const Array before = mask_of(ring, {}, 130, 110);
  const dic::Sector sector = dic::sectors_of(ring[0], 130, 110)[0];
  for (const double angle : {0.0, 0.01, -0.7, 2.0}) {
    const Array after = mask_of(ring, ring, 130, 110);
    const std::array<double, 6> parameters{3.3, -2.4, angle};
    const dic::MotionModel model{Options::Model::uvq};
    dic::paint(dic::moved(sector, {60, 50}, model.motion(parameters.data()), 130, 110), 1, after);
    const scenes::Motion back = scenes::rigid_motion({63.3, 47.6}, -angle / degree, {-3.3, 2.4});
    for (int y = 5; y < 90; ++y) {
      for (int x = 22; x < 105; ++x) {
        const Point2 step = back({1.0 * x, 1.0 * y});
        const auto within = [](double place, int size) {
          return std::clamp<int>(std::lround(place), 0, size - 1);
        };
        ASSERT_EQ(after.at<std::uint8_t>(y, x),
                  before.at<std::uint8_t>(within(y + step.y, 110), within(x + step.x, 130)));
      }
    }
  }
}

TEST(Domains, BadOnesAreNamed) {
  const Context context;
  const Array image = speckles(64, 64);
  const auto starting = [&](const Domain& domain) {
    return [&, domain] { Tracker(context).start(image, {&domain, 1}); };
  };
  const auto input = [](const char* words) {
    return fails_with(Error::Kind::invalid_input, words);
  };
  EXPECT_THAT(starting(Polygon{{{5, 5}, {50, 50}}}), input("vertices"));
  EXPECT_THAT(starting(Polygon{{{5, 5}, {50, 50}, {50, 5}, {5, 50}}}), input("cross"));
  EXPECT_THAT(starting(Annulus{30, 30, 5, 40}), input("leaves"));
  EXPECT_THAT(starting(Rectangle{5, 5, 8, 30, 9, 1}), input("no pixel"));
  EXPECT_THAT([&] { Tracker(context, {.pyramid_step = 2, .pyramid_stop = 3}); },
              fails_with(Error::Kind::invalid_option, "multiple"));
}

}  // namespace
}  // namespace calotype::test
