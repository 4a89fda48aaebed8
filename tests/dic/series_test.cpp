// What carries over from frame to frame.
#include "tests/dic/checks.hpp"
#include "tests/support/errors.hpp"

namespace calotype::test {
namespace {

constexpr int width = 170;
constexpr int height = 150;

scenes::Motion motion_at(int frame) {
  return [frame](Point2 p) {
    return Point2{frame * (1.3 + 0.02 * (p.x - 80)), frame * (0.7 - 0.01 * (p.y - 70))};
  };
}

/// The pattern turns into another as it deforms, as paint does under large strain.
Array decaying_frame(int frame) {
  const auto pattern = [&](std::uint64_t seed) {
    return frame_under(motion_at(frame), width, height, {.seed = seed, .type = DType::f32});
  };
  Array image = pattern(1);
  const Array other = pattern(2);
  for (std::int64_t index = 0; float& grey : image.span<float>()) {
    grey = std::cos(0.1F * frame) * grey + std::sin(0.1F * frame) * other.pointer<float>()[index++];
  }
  return image;
}

class FollowingASeries : public OnEachBackend {};

TEST_P(FollowingASeries, TheReferenceMovesOnWhenTheMatchDecaysAndSkippingChangesNoByte) {
  const std::vector<Domain> holes{Annulus{80, 70, 0, 12}};
  const Array mask = mask_of({}, holes, width, height);
  for (const int step : {4, 18}) {
    const DicOptions options{.step = step, .roi = "40,35,110,100"};
    Correlator all(context, options);
    Correlator some(context, options);
    Correlator fixed(context,
                     {.step = step, .roi = options.roi, .reference = DicOptions::Reference::first});
    for (Correlator* correlator : {&all, &some, &fixed})
      correlator->start(decaying_frame(0), {.mask = mask});
    DicField field;
    for (int frame = 1; frame <= 8; ++frame) {
      const Array image = decaying_frame(frame);
      field = all.run(image);
      EXPECT_EQ(field.report.count("ok") + field.report.count("masked"), field.points.rows())
          << frame;
      if (frame % 4 == 0) {
        EXPECT_TRUE(same_field(field, some.run(image)));
      } else {
        some.skip(image);
      }
    }
    EXPECT_GT(field.report.count("reference_frame"), 3);
    EXPECT_LT(FieldErrors(field, motion_at(8)).rms, 0.25);
    EXPECT_EQ(fixed.run(decaying_frame(8)).report.count("ok"), 0);
  }
}

TEST_P(FollowingASeries, AnObstructionThatPassesLosesNoPoint) {
  const Array dark = scenes::speckles(320, 240, {.contrast = 0});
  Correlator correlator(context);
  correlator.start(scenes::speckles(320, 240));
  DicField field;
  for (int frame = 1; frame <= 13; ++frame) {
    const int left = 40 * (frame - 4);
    field = correlator.run(spliced(dark, frame_under(shift_by(0.2 * frame, 0), 320, 240),
                                   [&](int x, int) { return x >= left && x < left + 60; }));
  }
  EXPECT_EQ(field.report.count("ok"), field.points.rows());
}

TEST_P(FollowingASeries, IncrementsComposeAndASpoiltFrameCostsNothing) {
  const scenes::SpeckleStyle style{.diameter = 5, .type = DType::f32};
  for (const auto reference : {DicOptions::Reference::previous, DicOptions::Reference::automatic}) {
    Correlator correlator(context,
                          {.step = 5, .order = 2, .roi = "40,35,110,100", .reference = reference});
    correlator.start(scenes::speckles(width, height, style));
    for (int frame = 1; frame <= 3; ++frame) {
      const Array image = frame_under(motion_at(frame), width, height, style);
      if (frame == 2) {
        EXPECT_EQ(
            correlator.run(scenes::speckles(width, height, {.contrast = 0})).report.count("ok"), 0);
        EXPECT_THAT([&] { correlator.run(image, [](double) { return false; }); },
                    fails_with(Error::Kind::cancelled, ""));
      }
      const DicField field = correlator.run(image);
      const FieldErrors errors(field, motion_at(frame));
      EXPECT_EQ(errors.share, 1);
      EXPECT_LT(errors.worst, 0.003);
      EXPECT_NEAR(points_of(field)[20].ux, 0.02 * frame, 2e-4);
      EXPECT_EQ(field.report.count("reference_frame") > 0,
                frame > 1 && reference == DicOptions::Reference::previous);
    }
  }
}

TEST_P(FollowingASeries, AWarmSeriesAsksForNoMoreMemory) {
  // With more threads, their scratch memory depends on how many happen to work at once.
  context = make_context(GetParam(), 1);
  Correlator correlator(context, {.step = 4});
  const Array frame = frame_under(shift_by(0.3, 0.2), width, height);
  correlator.start(scenes::speckles(width, height));
  for (int index = 0; index < 4; ++index) correlator.run(frame);
  const std::size_t warm = context.memory_use().system_allocations;
  for (int index = 0; index < 12; ++index) correlator.run(frame);
  EXPECT_EQ(context.memory_use().system_allocations, warm);
}

CALOTYPE_ON_EACH_BACKEND(FollowingASeries);

}  // namespace
}  // namespace calotype::test
