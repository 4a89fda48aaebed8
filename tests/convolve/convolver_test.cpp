#include <gmock/gmock.h>

#include <cmath>
#include <cstring>

#include "calotype/convolve.hpp"

#include "host/common/same_bytes.hpp"
#include "host/scenes/kernels.hpp"
#include "host/scenes/random.hpp"
#include "tests/convolve/reference.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/host_copies.hpp"
#include "tests/support/seeded_property.hpp"

namespace calotype::test {
namespace {

using scenes::noise_frame;
using Edge = ConvolveOptions::Edge;
using Strategy = ConvolveOptions::Strategy;
using enum Error::Kind;

constexpr auto both_strategies = {Strategy::per_pixel, Strategy::combine};
constexpr double image_tolerance = 1.8e-6;
constexpr double variance_tolerance = 2.3e-6;

MaskedImage filled(std::int64_t width, std::int64_t height, float value) {
  MaskedImage frame = noise_frame(width, height);
  std::ranges::fill(frame.image.span<float>(), value);
  std::ranges::fill(frame.variance.span<float>(), value);
  std::ranges::fill(frame.mask.span<std::uint16_t>(), 0);
  return frame;
}

KernelModel gaussian(int side, double sigma) {
  return KernelModel::gaussians(side, side, std::vector<KernelModel::Gaussian>{{sigma, sigma}});
}

class Convolving : public OnEachBackend {
 protected:
  Convolved run(const MaskedView& input, const KernelModel& model,
                const ConvolveOptions& options = {}) {
    return Convolver(context, model, options).run(input);
  }

  void expect_truth(const MaskedView& input, const KernelModel& model, bool normalize = true,
                    int stride = 1, double slack = 1) {
    for (const Strategy strategy : both_strategies) {
      SCOPED_TRACE(strategy == Strategy::combine ? "combine" : "per pixel");
      const Convolved result = run(input, model, {.normalize = normalize, .strategy = strategy});
      const ConvolutionErrors errors = errors_of(result.view(), input, model, normalize, stride);
      EXPECT_LT(errors.image, slack * image_tolerance);
      EXPECT_LT(errors.variance, slack * variance_tolerance);
      EXPECT_EQ(errors.mismatches, 0);
    }
  }
};

TEST_P(Convolving, MatchesTheDefinitionForAnySizeCentreAndDegree) {
  check_seeded(40, [&] {
    const auto pick = [](int least, int most) {
      return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
    };
    KernelModel model =
        random_model(pick(1, 12), pick(1, 12), pick(1, 3), pick(0, 8), 400, pick(0, 1000));
    if (pick(0, 1) == 1) {
      model.centre_x = pick(0, model.width - 1);
      model.centre_y = pick(0, model.height - 1);
    }
    MaskedImage input = noise_frame(model.width + pick(0, 150), model.height + pick(0, 80));
    input.x0 = pick(0, 200);
    input.y0 = pick(0, 200);
    if (pick(0, 3) == 0) input.variance = {};
    if (pick(0, 3) == 0) input.mask = {};
    expect_truth(input.view(), model, pick(0, 1) == 1, 3);
  });
}

TEST_P(Convolving, KeepsCubicsOfRawCoordinatesExactFromTheOriginOutwards) {
  expect_truth(noise_frame(2048, 40).view(), scenes::five_gaussians(), true, 5);
  expect_truth(noise_frame(70, 1489).view(), scenes::five_gaussians(), true, 5);
  MaskedImage far_away = noise_frame(300, 50);
  far_away.x0 = 20'000;
  expect_truth(far_away.view(), scenes::five_gaussians(), false, 3);
}

TEST_P(Convolving, BothStrategiesGiveTheMatchingKernelsAnswer) {
  MaskedImage input = noise_frame(601, 333);
  input.x0 = input.y0 = 1000;
  const KernelModel model = scenes::matching_kernel(0, 4095);
  expect_truth(input.view(), model, false, 97);
  EXPECT_EQ(run(input.view(), model, {.strategy = Strategy::combine}).report.words.at(0).value,
            "combine");
}

TEST_P(Convolving, FollowsAKernelThatVariesFast) {
  expect_truth(noise_frame(120, 120).view(), scenes::matching_kernel(0, 119), false, 7);
}

TEST_P(Convolving, SymmetricKernelsOfEvenAndOddSizes) {
  for (const auto& [width, height] : {std::pair(4, 4), {5, 5}, {9, 7}, {3, 16}, {1, 1}}) {
    KernelModel model = random_model(width, height, 1, 2, 100, 5);
    std::copy_n(model.basis.begin(), model.basis.size() / 2, model.basis.rbegin());
    expect_truth(noise_frame(90, 70).view(), model);
  }
}

TEST_P(Convolving, TheCommonSquareAtAnyAlignmentAndMaskWidth) {
  for (const KernelModel& model : {scenes::five_gaussians(), random_model(5, 5, 2, 3, 300, 4)}) {
    for (const int width : {68, 133, 260, 262, 400}) {
      MaskedImage input = noise_frame(width, 53);
      input.x0 = input.y0 = 10;
      expect_truth(input.view(), model);
      const Array wide(DType::u32, input.mask.shape());
      std::ranges::transform(input.mask.span<std::uint16_t>(), wide.pointer<std::uint32_t>(),
                             [](std::uint32_t word) { return word << 20; });
      input.mask = wide;
      expect_truth(input.view(), model);
    }
  }
}

TEST_P(Convolving, APitchThatIsAPowerOfTwo) {
  expect_truth(noise_frame(1024, 50).view(), random_model(9, 15, 2, 2, 1024, 6), true, 11);
}

TEST_P(Convolving, BrightStarsDoNotSpoilTheirFaintSurroundings) {
  const MaskedImage input = noise_frame(150, 140);
  scenes::Random random(2);
  for (const float peak : {3e4F, 6e4F, 1e6F, 1e7F, 1e9F, 1e12F}) {
    const auto x = static_cast<int>(random.uniform(0, 150));
    const auto y = static_cast<int>(random.uniform(0, 140));
    input.image.at<float>(y, x) = input.variance.at<float>(y, x) = peak;
  }
  expect_truth(input.view(), gaussian(21, 1.5));
  expect_truth(input.view(), scenes::matching_kernel(0, 4095), false, 5);
}

TEST_P(Convolving, ALargeBrightPatchDoesNotSpoilItsSurroundings) {
  for (const int first : {58, 64, 77}) {
    const MaskedImage input = noise_frame(230, 200);
    for (int y = first; y < first + 72; ++y) {
      for (int x = first; x < first + 72; ++x)
        input.image.at<float>(y, x) = input.variance.at<float>(y, x) = 1e10F;
    }
    // In the flat patch the roundings of 841 terms do not cancel.
    expect_truth(input.view(), gaussian(29, 2), true, 3, 3);
  }
}

TEST_P(Convolving, NonFiniteValuesSpreadByIeeeRulesOverTheTapsThatAreNotZero) {
  const MaskedImage input = noise_frame(140, 110);
  input.image.at<float>(20, 30) = NAN;
  input.image.at<float>(60, 30) = INFINITY;
  input.image.at<float>(62, 33) = -INFINITY;
  input.variance.at<float>(30, 100) = INFINITY;
  input.variance.at<float>(0, 0) = NAN;
  for (int y = 80; y < 110; ++y) {
    for (int x = 70; x < 140; ++x) {
      input.image.at<float>(y, x) = NAN;
      input.variance.at<float>(y, x) = INFINITY;
    }
  }
  KernelModel holed = random_model(7, 9, 1, 1, 200, 3);
  for (int tap = 0; tap < 63; tap += 4) holed.basis[tap] = 0;
  expect_truth(input.view(), holed);
  expect_truth(input.view(), scenes::five_gaussians());
  // Its corners are e^-204, which float cannot hold.
  expect_truth(input.view(), gaussian(21, 0.7));
}

TEST_P(Convolving, AnImpulseGivesTheKernelTurnedHalfRound) {
  const MaskedImage input = filled(9, 7, 0);
  input.image.at<float>(3, 4) = 1;
  for (const Strategy strategy : both_strategies) {
    const Convolved result = run(input.view(), KernelModel::fixed(3, 2, {1, 2, 3, 4, 5, 0}),
                                 {.normalize = false, .strategy = strategy});
    EXPECT_THAT(to_vector<float>(context, result.image.slice(0, 2, 4).slice(1, 3, 6)),
                ::testing::ElementsAre(0, 5, 4, 3, 2, 1));
  }
}

TEST_P(Convolving, AFlatImageStaysFlatWhenNormalised) {
  const Convolved result = run(filled(200, 90, 1000).view(), scenes::five_gaussians());
  EXPECT_THAT(to_vector<float>(context, result.image.slice(0, 2, 88).slice(1, 2, 198)),
              ::testing::Each(::testing::FloatNear(1000, 1e-3)));
}

TEST_P(Convolving, ACutOutEqualsTheSamePixelsOfTheWhole) {
  const MaskedImage whole = noise_frame(260, 150);
  const auto cut = [](const View& plane) { return plane.slice(0, 40, 130).slice(1, 71, 200); };
  const KernelModel model = scenes::matching_kernel(0, 259);
  const Convolved all = run(whole.view(), model);
  const Convolved part =
      run({cut(whole.image), cut(whole.variance), cut(whole.mask), 71, 40}, model);
  EXPECT_EQ(part.x0, 71);
  for (int y = 10; y < 80; y += 3) {
    for (int x = 10; x < 119; x += 3) {
      ASSERT_NEAR(part.image.at<float>(y, x), all.image.at<float>(y + 40, x + 71), 2e-3);
      ASSERT_EQ(part.mask.at<std::uint16_t>(y, x), all.mask.at<std::uint16_t>(y + 40, x + 71));
    }
  }
}

TEST_P(Convolving, TheVarianceIsTheScatterOfManyDraws) {
  const KernelModel model = scenes::matching_kernel(0, 99);
  Convolver convolver(context, model);
  const MaskedImage input = filled(100, 100, 4);
  scenes::Random random(7);
  double scatter = 0;
  for (int draw = 0; draw < 30; ++draw) {
    for (float& pixel : input.image.span<float>()) pixel = 2 * static_cast<float>(random.normal());
    const Convolved result = convolver.run(input.view());
    for (int n = 0; n < 6400; ++n) {
      const float value = result.image.at<float>(10 + n / 80, 10 + n % 80);
      scatter += value * value / result.variance.at<float>(10 + n / 80, 10 + n % 80);
    }
  }
  EXPECT_NEAR(scatter / (30 * 6400), 1, 0.02);
}

TEST_P(Convolving, TheEdgeIsBlankCopiedOrReplicated) {
  MaskedImage input = noise_frame(12, 9);
  input.mask.at<std::uint16_t>(0, 0) = 2;
  input.planes = {};
  input.planes.define("EDGE", 3);
  input.planes.define("NO_DATA", 9);
  const KernelModel box = KernelModel::fixed(4, 2, std::vector<double>(8, 1));

  const Convolved blank = run(input.view(), box);
  for (int y = 0; y < 9; ++y) {
    for (int x = 0; x < 12; ++x) {
      const bool edge = x < 1 || x >= 10 || y >= 8;
      EXPECT_EQ(std::isnan(blank.image.at<float>(y, x)), edge);
      EXPECT_EQ(blank.variance.at<float>(y, x) == INFINITY, edge);
      EXPECT_EQ(blank.mask.at<std::uint16_t>(y, x) == 1 << 9, edge);
    }
  }

  const Convolved copied = run(input.view(), box, {.edge = Edge::copy});
  EXPECT_EQ(copied.image.at<float>(8, 11), input.image.at<float>(8, 11));
  EXPECT_EQ(copied.variance.at<float>(0, 0), input.variance.at<float>(0, 0));
  EXPECT_EQ(copied.mask.at<std::uint16_t>(0, 0), 2 | 8);

  const Convolved replicated = run(input.view(), box, {.edge = Edge::replicate});
  EXPECT_NEAR(replicated.image.at<float>(8, 11),
              (input.image.at<float>(8, 10) + 3 * input.image.at<float>(8, 11)) / 4, 1e-3);
  EXPECT_EQ(replicated.mask.at<std::uint16_t>(0, 0), 2 | 8);
  EXPECT_EQ(replicated.mask.at<std::uint16_t>(0, 1), 2);
}

TEST_P(Convolving, AMissingPlaneGetsAFreeBitAndAWiderMaskIfNeedBe) {
  MaskedImage input = filled(9, 9, 1);
  input.mask.at<std::uint16_t>(4, 4) = 0x8000;
  input.planes = {};
  for (int bit = 0; bit < 16; ++bit) input.planes.define("USER" + std::to_string(bit), bit);
  const Convolved result = run(input.view(), gaussian(5, 1));
  EXPECT_EQ(result.planes.find("no_data"), 16);
  EXPECT_EQ(result.mask.at<std::uint32_t>(0, 0), 0x10000);
  EXPECT_EQ(result.mask.at<std::uint32_t>(2, 6), 0x8000);
}

TEST_P(Convolving, LabelsAreCopiedWhileOtherBitsSpread) {
  const MaskedImage input = filled(80, 60, 1);
  input.mask.at<std::uint16_t>(30, 40) = input.planes.bits("BAD,DETECTED");
  for (const int side : {5, 11}) {
    const Convolved result = run(input.view(), gaussian(side, 2), {.copied_planes = "detected"});
    EXPECT_EQ(result.mask.at<std::uint16_t>(30, 40), input.planes.bits("BAD,DETECTED"));
    EXPECT_EQ(result.mask.at<std::uint16_t>(31, 38), input.planes.bits("BAD"));
  }
}

TEST_P(Convolving, TakesAnyTypeAndStrides) {
  const MaskedImage input = noise_frame(70, 70);
  const Array whole(DType::u16, {70, 70});
  const Array signed_mask(DType::i8, {70, 70});
  for (int n = 0; n < 4900; ++n) {
    whole.at<std::uint16_t>(n % 70, n / 70) = input.image.span<float>()[n] = 3 * n;
    signed_mask.span<std::int8_t>()[n] = n == 2485 ? -128 : 0;
  }
  const Convolved plain = run(input.view(), gaussian(7, 1));
  const Array flipped = context.copy_to_host(input.variance.flipped(0));
  const Convolved other =
      run({whole.transposed(), flipped.flipped(0), signed_mask}, gaussian(7, 1));
  EXPECT_TRUE(same_bytes(plain.image, other.image));
  EXPECT_TRUE(same_bytes(plain.variance, other.variance));
  EXPECT_EQ(other.mask.at<std::uint16_t>(33, 33), 128);
}

TEST_P(Convolving, DeviceInputGivesDeviceOutputAndAWarmRunAsksForNoMemory) {
  const MaskedImage host = noise_frame(300, 200);
  const MaskedImage input{context.copy_to_device(host.image), context.copy_to_device(host.variance),
                          context.copy_to_device(host.mask)};
  Convolver convolver(context, scenes::five_gaussians());
  const Convolved first = convolver.run(input.view());
  EXPECT_EQ(first.image.location(), context.device().location);
  convolver.run(input.view());
  const std::size_t allocations = context.memory_use().system_allocations;
  convolver.run(input.view());
  EXPECT_LE(context.memory_use().system_allocations, allocations);
  EXPECT_TRUE(same_bytes(context.copy_to_host(first.image), convolver.run(host.view()).image));
}

TEST_P(Convolving, TheThreadCountChangesNoBit) {
  const MaskedImage input = noise_frame(700, 300);
  const KernelModel model = scenes::matching_kernel(0, 699);
  for (const Strategy strategy : both_strategies) {
    const auto with = [&](int threads) {
      return Convolver(make_context(GetParam(), threads), model, {.strategy = strategy})
          .run(input.view());
    };
    const Convolved one = with(1);
    const Convolved five = with(5);
    EXPECT_TRUE(same_bytes(one.image, five.image) && same_bytes(one.variance, five.variance) &&
                same_bytes(one.mask, five.mask));
  }
}

TEST_P(Convolving, ALargeKernelIsDoneInPanels) {
  const MaskedImage input = noise_frame(330, 330);
  const KernelModel model = random_model(101, 101, 1, 5, 330, 1);
  const Convolved result = run(input.view(), model, {.strategy = Strategy::per_pixel});
  const ConvolutionErrors errors = errors_of(result.view(), input.view(), model, true, 211);
  EXPECT_LT(std::max(errors.image, errors.variance), 1e-5);
  EXPECT_EQ(errors.mismatches, 0);
}

TEST_P(Convolving, AKernelWithoutFluxWorksOnlyUnnormalised) {
  const KernelModel slope = KernelModel::fixed(3, 1, {1, 0, -1});
  const MaskedImage input = noise_frame(20, 20);
  EXPECT_THAT([&] { run(input.view(), slope); }, fails_with(invalid_input, "sum is zero"));
  expect_truth(input.view(), slope, false);
  expect_truth(input.view(), KernelModel::fixed(2, 2, {0, 0, 0, 0}), false);
  const KernelModel crossing{1, 1, {1}, {-7.3, 1, 0}, {1}};
  EXPECT_THAT([&] { run(input.view(), crossing); }, fails_with(invalid_input, "somewhere"));
}

TEST_P(Convolving, ASumThatIsOnlyRoundingCannotBeNormalised) {
  const KernelModel hat = KernelModel::fixed(3, 1, {-0.3F, 0.7F, -0.4F});
  EXPECT_THAT([&] { run(noise_frame(40, 40).view(), hat); }, fails_with(invalid_input, "nearly"));
}

TEST_P(Convolving, RefusesWhatDoesNotFit) {
  const MaskedImage input = noise_frame(20, 4);
  EXPECT_THAT([&] { run(input.view(), gaussian(5, 1)); },
              fails_with(invalid_input, "smaller than"));
  EXPECT_THAT([&] { run({input.image, input.variance.slice(1, 0, 9)}, gaussian(3, 1)); },
              fails_with(invalid_input, "variance"));
  EXPECT_THAT([&] { run({input.image, {}, input.variance}, gaussian(3, 1)); },
              fails_with(invalid_input, "integers"));
  EXPECT_THAT([&] { run(input.view(), {2, 2, {1, 2, 3, 4, 5}, {1}}); },
              fails_with(invalid_input, "images of 2 x 2"));
  EXPECT_THAT([&] { KernelModel::fixed(1, 1, {NAN}); }, fails_with(invalid_input, "not finite"));
  EXPECT_THAT(
      [&] { Convolver(context, gaussian(3, 1)).run(input.view(), [](double) { return false; }); },
      fails_with(cancelled, "cancelled"));
}

CALOTYPE_ON_EACH_BACKEND(Convolving);

}  // namespace
}  // namespace calotype::test
