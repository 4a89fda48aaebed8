// Single pairs of analytic speckles, whose motion is known.
#include "tests/dic/checks.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/reports.hpp"
#include "tests/support/seeded_property.hpp"

namespace calotype::test {
namespace {

using scenes::speckles;
using Engine = DicOptions::Engine;

Point2 bending(Point2 place) {
  const double dx = place.x - 70;
  const double dy = place.y - 60;
  return {1.3 + 0.01 * dx + 2e-4 * dx * dy, -2.6 - 1e-4 * dx * dx + 0.004 * dy};
}

class Correlating : public OnEachBackend {};

TEST_P(Correlating, AnAffineMotionComesBackWithItsGradientsInEveryMode) {
  const scenes::Motion motion = [](Point2 p) {
    return Point2{2.3 + 0.02 * p.x - 0.01 * p.y, -1.7 + 0.03 * p.x + 0.005 * p.y};
  };
  const scenes::SpeckleStyle style{.diameter = 5, .type = DType::f32};
  const Array reference = speckles(131, 117, style);
  const Array frame = frame_under(motion, 131, 117, style);
  for (int mode = 0; mode < 16; ++mode) {
    SCOPED_TRACE(mode);
    const DicField field = correlate(context,
                                     {.subset = 21 + mode / 8,
                                      .step = 3,
                                      .order = 1 + mode % 2,
                                      .roi = "20,20,100,90",
                                      .spline = static_cast<DicOptions::Spline>(mode / 2 % 2),
                                      .prefilter = mode < 8 ? 0 : 0.8,
                                      .engine = mode / 4 % 2 == 0 ? Engine::exact : Engine::shared},
                                     reference, frame);
    const FieldErrors errors(field, motion);
    EXPECT_EQ(errors.share, 1);
    EXPECT_LT(errors.worst, mode < 8 ? 0.003 : 0.012);  // A blur does not stretch with the frame.
    const DicPoint& point = points_of(field)[300];
    EXPECT_THAT((std::array{point.ux, point.uy, point.vx, point.vy}),
                testing::Pointwise(testing::FloatNear(1e-3F), {0.02F, -0.01F, 0.03F, 0.005F}));
  }
}

TEST_P(Correlating, OrderTwoFollowsABendAndGivesItsCurvature) {
  const scenes::SpeckleStyle style{.type = DType::f32};
  for (const Engine engine : {Engine::exact, Engine::shared}) {
    const DicField field =
        correlate(context, {.step = 4, .order = 2, .engine = engine}, speckles(140, 120, style),
                  frame_under(bending, 140, 120, style));
    EXPECT_LT(FieldErrors(field, bending).rms, 1e-3);
    EXPECT_THAT(
        field.curvatures.span<float>().subspan(6 * 260, 6),
        testing::Pointwise(testing::FloatNear(1.5e-5F), {0.0F, 2e-4F, 0.0F, -2e-4F, 0.0F, 0.0F}));
  }
}

TEST_P(Correlating, TheEnginesAgreeToASmallPartOfTheNoiseAndSigmaIsTrue) {
  const Array reference = speckles(301, 260, {.noise = 3});
  const scenes::Motion motion = scenes::rigid_motion({150, 130}, 25, {0.3, 0.4});
  const Array frame = frame_under(motion, 301, 260,
                                  {.contrast = 0.8, .brightness = 15, .noise = 3, .noise_seed = 2});
  const DicOptions options{.subset = 25, .step = 4, .roi = "70,60,230,200"};
  const DicField shared = correlate(context, options, reference, frame);
  DicOptions exact_options = options;
  exact_options.engine = Engine::exact;
  const DicField exact = correlate(context, exact_options, reference, frame);
  ASSERT_GE(shared.report.count("shared_passes"), 2);
  const FieldErrors errors(shared, motion);
  EXPECT_EQ(errors.share, 1);
  EXPECT_LT(FieldErrors(shared, as_motion(exact)).rms, 0.15 * errors.rms);
  EXPECT_NEAR(points_of(shared)[700].sigma_u / errors.rms, 1, 0.3);
  EXPECT_NEAR(points_of(exact)[700].sigma_v / errors.rms, 1, 0.3);
}

TEST_P(Correlating, ItFindsAnyShiftTurnAndStretchUnaided) {
  const Array reference = speckles(240, 220);
  check_seeded(5, [&] {
    const auto draw = [](int least, int most) {
      return *rc::gen::resize(100, rc::gen::inRange(least, most));
    };
    const double stretch = draw(-15, 30) / 100.0;
    const auto turn = scenes::rigid_motion({120, 110}, draw(-180, 180),
                                           {1.0 * draw(-25, 25), 1.0 * draw(-25, 25)});
    const scenes::Motion motion = [=](Point2 place) {
      const double more = stretch * (place.x - 120);
      const Point2 turned = turn({place.x + more, place.y});
      return Point2{more + turned.x, turned.y};
    };
    const FieldErrors errors(correlate(context, {.subset = 25, .step = 10, .roi = "95,85,145,135"},
                                       reference, frame_under(motion, 240, 220)),
                             motion);
    RC_ASSERT(errors.share == 1);
    RC_ASSERT(errors.worst < 0.02);
  });
}

TEST_P(Correlating, UnrelatedImagesGiveNoValidPoint) {
  for (const auto& [diameter, subset] : {std::pair{3, 7}, {4, 11}, {8, 15}, {14, 33}}) {
    const DicField field = correlate(context, {.subset = subset, .step = 4},
                                     speckles(120, 110, {.diameter = 1.0 * diameter}),
                                     speckles(120, 110, {.diameter = 1.0 * diameter, .seed = 2}));
    EXPECT_EQ(field.report.count("ok"), 0) << subset;
    EXPECT_THAT(field.report, warns_of("No point is valid"));
  }
}

TEST_P(Correlating, ACrackOrASpoiltPatchDoesNotSpoilItsNeighbours) {
  const auto is_left = [](double x, double) { return x < 120; };
  const auto is_spoilt = [](int x, int y) { return std::hypot(x - 50, y - 70) < 22; };
  const scenes::Motion motion = [&](Point2 p) {
    return is_left(p.x, p.y) ? Point2{-1.25, 0.5} : Point2{1.5, 9.25};
  };
  const Array cracked = spliced(frame_under(shift_by(-1.25, 0.5), 240, 150),
                                frame_under(shift_by(1.5, 9.25), 240, 150), is_left);
  const Array frame = spliced(speckles(240, 150, {.seed = 5}), cracked, is_spoilt);
  for (const int subset : {11, 21}) {
    const DicField field = correlate(context, {.subset = subset, .step = 3, .roi = "16,16,220,120"},
                                     speckles(240, 150), frame);
    EXPECT_LT(FieldErrors(field, motion).worst, 1);
    for (const DicPoint& point : points_of(field)) {
      if (std::abs(point.x - 120) < subset / 2.0 + 8 ||
          std::hypot(point.x - 51, point.y - 70) < 29 + 0.71 * subset)
        continue;
      ASSERT_NEAR(point.v, motion({point.x, point.y}).y, 0.03) << point.x << " " << point.y;
    }
  }
}

TEST_P(Correlating, AWeaveDoesNotSlipByAPeriod) {
  const auto woven = [](const scenes::Motion& motion) {
    const scenes::Origin origin = scenes::origin_under(motion);
    Array image = speckles(240, 220, {.diameter = 6, .contrast = 0.2, .type = DType::f32}, origin);
    for (int y = 0; y < 220; ++y) {
      for (int x = 0; x < 240; ++x) {
        const Point2 place = origin({1.0 * x, 1.0 * y});
        image.at<float>(y, x) += 40 * (std::sin(place.x * 0.5236) + std::sin(place.y * 0.5236));
      }
    }
    return image;
  };
  const scenes::Motion stretch = [](Point2 p) { return Point2{0.05 * p.x, 0}; };
  for (const scenes::Motion& motion : {shift_by(9.3, 0), stretch}) {
    const FieldErrors errors(
        correlate(context, {.roi = "25,25,200,190"}, woven(shift_by(0, 0)), woven(motion)), motion);
    EXPECT_EQ(errors.share, 1);
    EXPECT_LT(errors.worst, 0.02);
  }
}

TEST_P(Correlating, GlareThatStaysStillGivesNoWrongPoint) {
  const auto glaring = [](const Array& image) {
    for (int y = 0; y < image.rows(); ++y) {
      for (int x = 0; x < image.columns(); ++x) {
        auto& grey = image.at<std::uint8_t>(y, x);
        grey =
            std::min(0.3 * grey + 600 * (std::exp(-std::pow(std::hypot(x - 70, y - 90) / 18, 2)) +
                                         std::exp(-std::pow(std::hypot(x - 150, y - 50) / 4, 2))),
                     255.0);
      }
    }
    return image;
  };
  const FieldErrors errors(correlate(context, {.step = 4}, glaring(speckles(200, 180)),
                                     glaring(frame_under(shift_by(3.5, 0), 200, 180))),
                           shift_by(3.5, 0));
  EXPECT_GT(errors.share, 0.5);
  EXPECT_LT(errors.worst, 1);
}

TEST_P(Correlating, UnderAMaskRimSubsetsUseOnlyTheSpecimen) {
  // Through the hole shows a background that stays still.
  const auto hole_at = [](double left) {
    return [=](int x, int y) { return std::hypot(x - left, y - 70) < 30; };
  };
  const Array background = speckles(160, 140, {.seed = 9});
  const std::vector<Domain> holes{Annulus{80, 70, 0, 30}};
  for (const Engine engine : {Engine::exact, Engine::shared}) {
    const DicField field =
        correlate(context, {.step = 4, .engine = engine},
                  spliced(background, speckles(160, 140), hole_at(80)),
                  spliced(background, frame_under(shift_by(2.4, 0), 160, 140), hole_at(82.4)),
                  {.mask = mask_of({}, holes, 160, 140)});
    EXPECT_LT(FieldErrors(field, shift_by(2.4, 0)).worst, 0.03);
    for (std::size_t index = 0; const DicPoint& point : points_of(field)) {
      ASSERT_EQ(status_of(field, index++),
                hole_at(80)(point.x, point.y) ? DicStatus::masked : DicStatus::ok);
    }
  }
}

TEST_P(Correlating, NoSubsetReachesAcrossASlotInTheMask) {
  // Two arms move apart, a pixel each.
  for (const double slope : {0.0, 0.6, 50.0}) {
    const auto side = [=](double x, double y) {
      return (y - 71 - slope * (x - 83)) / std::hypot(1, slope);
    };
    const Point2 away{-slope / std::hypot(1, slope), 1 / std::hypot(1, slope)};
    const scenes::Motion motion = [=](Point2 p) {
      return side(p.x, p.y) > 0 ? away : Point2{-away.x, -away.y};
    };
    const Array frame = spliced(frame_under(shift_by(away.x, away.y), 160, 140),
                                frame_under(shift_by(-away.x, -away.y), 160, 140),
                                [&](int x, int y) { return side(x, y) > 0; });
    const Array all = mask_of({}, {}, 160, 140);
    const Array none = mask_of({}, std::vector<Domain>{Rectangle{0, 0, 159, 139}}, 160, 140);
    const Array mask = spliced(all, none, [&](int x, int y) { return std::abs(side(x, y)) > 3; });
    for (const Engine engine : {Engine::exact, Engine::shared}) {
      const DicField field = correlate(context, {.step = 3, .engine = engine}, speckles(160, 140),
                                       frame, {.mask = mask});
      const FieldErrors errors(field, motion);
      EXPECT_LT(errors.worst, 0.1) << slope;
      EXPECT_GT(errors.share, 0.88) << slope;
    }
  }
}

TEST_P(Correlating, AFineMeshInTheMaskPartsNothing) {
  const Array all = mask_of({}, {}, 160, 140);
  const Array none = mask_of({}, std::vector<Domain>{Rectangle{0, 0, 159, 139}}, 160, 140);
  const Array mask = spliced(all, none, [](int x, int y) { return x % 16 > 0 && y % 16 > 0; });
  const scenes::Motion motion = shift_by(0.4, -1.3);
  const FieldErrors errors(correlate(context, {.step = 3}, speckles(160, 140),
                                     frame_under(motion, 160, 140), {.mask = mask}),
                           motion);
  EXPECT_LT(errors.worst, 0.05);
  EXPECT_GT(errors.share, 0.4);
}

TEST_P(Correlating, FlatStripedAndLeavingSubsetsGetTheirOwnStatus) {
  const auto scene = [](double shift, std::uint64_t seed) {
    const Array pattern =
        frame_under(shift_by(shift, 0), 260, 100, {.noise = 1, .noise_seed = seed});
    const Array stripes =
        scenes::speckles(260, 100, {.noise = 1, .noise_seed = seed},
                         [=](Point2 p) { return Point2{p.x - shift + 0.3 * p.y, 0}; });
    const Array noise = speckles(260, 100, {.contrast = 0, .noise = 2, .noise_seed = seed});
    const Array plain = speckles(260, 100, {.contrast = 0});
    return spliced(spliced(plain, noise, [](int x, int) { return x < 50; }),
                   spliced(stripes, pattern, [](int x, int) { return x < 160; }),
                   [](int x, int) { return x < 100; });
  };
  for (const Engine engine : {Engine::exact, Engine::shared}) {
    const DicField field =
        correlate(context, {.subset = 21, .step = 5, .roi = "5,40,245,60", .engine = engine},
                  scene(0, 1), scene(6.5, 2));
    for (const auto& [x, status] : {std::pair{5, DicStatus::outside},
                                    {25, DicStatus::flat},
                                    {75, DicStatus::flat},
                                    {130, DicStatus::one_directional},
                                    {200, DicStatus::ok},
                                    {245, DicStatus::outside}}) {
      EXPECT_EQ(name_of(status_of(field, x / 5 - 1)), name_of(status)) << x;
      EXPECT_EQ(std::isnan(points_of(field)[x / 5 - 1].u), status != DicStatus::ok);
    }
  }
}

TEST_P(Correlating, DepthScaleAndOffsetChangeNothing) {
  const Array reference = speckles(120, 100);
  const Array frame = frame_under(bending, 120, 100);
  const DicField plain = correlate(context, {.step = 4}, reference, frame);
  for (const auto& [gain, offset] : {std::pair{16, 0}, {256, 0}, {1, 60000}}) {
    const auto deep = [&](const Array& image) {
      Array wide(DType::u16, image.shape());
      std::ranges::transform(image.span<std::uint8_t>(), wide.pointer<std::uint16_t>(),
                             [&](int grey) { return grey * gain + offset; });
      return wide;
    };
    const FieldErrors gap(correlate(context, {.step = 4}, deep(reference), deep(frame)),
                          as_motion(plain));
    EXPECT_EQ(gap.valid, plain.report.count("ok"));
    EXPECT_LE(gap.worst, offset == 0 ? 0 : 2e-4);
  }
}

TEST_P(Correlating, APixelThatIsNoNumberCostsOnlyItsNeighbourhood) {
  const scenes::SpeckleStyle style{.type = DType::f32};
  const Array reference = speckles(200, 160, style);
  const Array frame = frame_under(shift_by(5.5, 0.25), 200, 160, style);
  reference.at<float>(30, 30) = NAN;
  frame.at<float>(140, 180) = HUGE_VALF;
  const FieldErrors errors(correlate(context, {.subset = 21, .step = 4}, reference, frame),
                           shift_by(5.5, 0.25));
  EXPECT_GT(errors.share, 0.8);
  EXPECT_LT(errors.worst, 0.005);
}

TEST_P(Correlating, ListedPointsNeedNotBeWholePixels) {
  const std::vector<double> places{40.4, 50.7, 99.5, 33.25, -3, 20, 70, 60};
  const scenes::SpeckleStyle style{.type = DType::f32};
  const DicField field =
      correlate(context, {.order = 2}, speckles(140, 120, style),
                frame_under(bending, 140, 120, style), {.points = View(places.data(), {4, 2})});
  EXPECT_FALSE(field.grid);
  EXPECT_EQ(points_of(field)[1].y, 33.25F);
  EXPECT_EQ(status_of(field, 2), DicStatus::outside);
  EXPECT_EQ(field.report.count("ok"), 3);
  EXPECT_LT(FieldErrors(field, bending).worst, 1e-3);
}

TEST_P(Correlating, TinyAndNarrowImagesWork) {
  const Array speck = speckles(9, 8, {.diameter = 2});
  EXPECT_EQ(correlate(context, {.subset = 5}, speck, speckles(9, 8, {.diameter = 2, .seed = 2}))
                .report.count("ok"),
            0);
  for (const auto& [width, height] : {std::pair{19, 19}, {21, 200}, {333, 23}}) {
    const scenes::SpeckleStyle style{.diameter = 3, .type = DType::f32};
    const FieldErrors errors(
        correlate(context, {.subset = 11, .step = 1}, speckles(width, height, style),
                  frame_under(shift_by(0.4, -0.3), width, height, style)),
        shift_by(0.4, -0.3));
    EXPECT_EQ(errors.share, 1) << width;
    EXPECT_LT(errors.worst, 0.02);
  }
}

TEST_P(Correlating, ThreadsChangeNoByteAndDevicesAgree) {
  const Array reference = speckles(200, 150, {.noise = 2});
  const Array frame = frame_under(bending, 200, 150, {.noise = 2, .noise_seed = 2});
  for (const int step : {3, 17}) {
    const DicOptions options{.step = step, .tolerance = step == 3 ? 1e-3 : 1e-4};
    const DicField field = correlate(make_context(GetParam(), 3), options, reference, frame);
    EXPECT_TRUE(
        same_field(field, correlate(make_context(GetParam(), 1), options, reference, frame)));
    const DicField generic = correlate(make_context("generic"), options, reference, frame);
    EXPECT_LT(FieldErrors(field, as_motion(generic)).worst, 1e-4);
  }
  const DicField resident =
      correlate(context, {}, context.copy_to_device(reference), context.copy_to_device(frame));
  EXPECT_EQ(resident.points.location(), context.device().location);
}

CALOTYPE_ON_EACH_BACKEND(Correlating);

TEST(Correlator, NamesWhatIsWrong) {
  const Context context;
  const Array image = speckles(60, 50);
  const std::vector<Domain> all{Rectangle{0, 0, 59, 49}};
  const auto input = [](const char* words) {
    return fails_with(Error::Kind::invalid_input, words);
  };
  EXPECT_THAT([&] { Correlator(context).run(image); }, input("call start"));
  EXPECT_THAT([&] { correlate(context, {}, image, image.slice(1, 0, 59)); }, input("59 x 50"));
  EXPECT_THAT([&] { correlate(context, {.subset = 51}, image, image); }, input("does not fit"));
  EXPECT_THAT([&] { correlate(context, {.roi = "20,20,60,30"}, image, image); }, input("leaves"));
  EXPECT_THAT([&] { correlate(context, {.roi = "0,0,5,5"}, image, image); }, input("is empty"));
  EXPECT_THAT([&] { correlate(context, {}, image, image, {.mask = mask_of({}, all, 60, 50)}); },
              input("is empty"));
  EXPECT_THAT([&] { correlate(context, {}, View(nullptr, DType::u8, {20000, 20000}), image); },
              input("100 million"));
  EXPECT_THAT([&] { Correlator(context, {.roi = "30,30,20,40"}); },
              fails_with(Error::Kind::invalid_option, "is empty"));
}

}  // namespace
}  // namespace calotype::test
