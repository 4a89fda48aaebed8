// Subtraction of inputs that trip other tools, and what it promises of every run.
#include <fmt/core.h>

#include <algorithm>

#include "runtime/median.hpp"
#include "tests/convolve/subtraction_checks.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"

namespace calotype::test {
namespace {

constexpr int radius = 10;
constexpr int footprint = (2 * radius + 1) * (2 * radius + 1);

MaskedView cut_out(const MaskedImage& frame, int x, int y, int width, int height) {
  const auto cut = [&](const View& plane) {
    return plane.slice(0, y, y + height).slice(1, x, x + width);
  };
  return {cut(frame.image), cut(frame.variance), cut(frame.mask), x, y};
}

class SubtractInputs : public OnEachBackend {
 protected:
  Subtraction subtract(const SubtractOptions& options = {}, const SubtractExtras& extras = {}) {
    return Subtractor(context, options).run(science.view(), reference.view(), extras);
  }
  static void flag(const MaskedImage& frame, int x, int y, std::string_view plane) {
    frame.mask.at<std::uint16_t>(y, x) |= frame.planes.bits(plane);
  }
  static auto refused(const std::string& words) {
    return fails_with(Error::Kind::invalid_input, words);
  }

  scenes::StarField field = scenes::star_field(small_field());
  MaskedImage& science = field.science;
  MaskedImage& reference = field.reference;
};
CALOTYPE_ON_EACH_BACKEND(SubtractInputs);

TEST_P(SubtractInputs, TakesSkySubtractedFrames) {
  for (float& pixel : science.image.span<float>()) pixel -= 310;
  for (float& pixel : reference.image.span<float>()) pixel -= 5000;
  EXPECT_NEAR(noise_of(subtract().difference).variance, 1, 0.015);
}

TEST_P(SubtractInputs, TakesTheLowestFloatAsABlank) {
  science.image.at<float>(200, 100) = std::numeric_limits<float>::lowest();
  const MaskedImage difference = subtract().difference;
  EXPECT_EQ(count_flagged(difference, radius, "NO_DATA"), 1);
  EXPECT_NEAR(noise_of(difference).variance, 1, 0.015);
}

TEST_P(SubtractInputs, TakesMarksInTheTemplateAsBlanks) {
  const Subtraction plain = subtract();
  const Stamp stamp = *std::ranges::find(plain.fit.stamps, Stamp::Status::used, &Stamp::status);
  for (const float mark : {-9999.0F, -1e30F, std::numeric_limits<float>::lowest()}) {
    // At the very corner of what a stamp reads, where no residual would give it away.
    reference.image.at<float>(stamp.y + stamp.radius + radius, stamp.x + stamp.radius + radius) =
        std::min(mark, -1e20F);
    for (int y = 0; y < reference.image.rows(); ++y)
      std::fill_n(&reference.image.at<float>(y), 3 + y / 10, mark);
    const Subtraction marked = subtract();
    EXPECT_NEAR(figure(marked.report, "flux_ratio") / figure(plain.report, "flux_ratio"), 1, 2e-3);
    EXPECT_NEAR(noise_of(marked.difference).variance, 1, 0.02);
  }
}

TEST_P(SubtractInputs, BlanksThePaddingOfSmallIntegersWithoutTheirSky) {
  const auto pixels = science.image.span<float>();
  const auto sky = static_cast<float>(median({pixels.begin(), pixels.end()}));
  for (float& pixel : pixels) pixel = std::round((pixel - sky) / 8);
  for (float& variance : science.variance.span<float>()) variance /= 64;
  std::fill_n(pixels.begin(), 40 * science.image.columns(), 0);
  const MaskedImage difference = subtract().difference;
  EXPECT_EQ(0, count_pixels(difference.image, radius, [&](int x, int y) {
              return y < 40 ? !flagged(difference, x, y, "NO_DATA")
                            : y > 47 && flagged(difference, x, y, "NO_DATA");
            }));
}

TEST_P(SubtractInputs, BlanksZerosThatPadAFrameButNotThoseOfChance) {
  const auto is_padding = [](int x, int y) {
    return x < 30 || x + y > 660 || std::abs(x - 150 - y / 20) < 3;
  };
  const int padding = count_pixels(science.image, 0, [&](int x, int y) {
    if (is_padding(x, y) || (y == 100 && (x == 200 || x > 393))) science.image.at<float>(y, x) = 0;
    return is_padding(x, y);
  });
  const Subtraction result = subtract();
  EXPECT_THAT(result.report.warnings, testing::Contains(testing::HasSubstr(fmt::format(
                                          "science frame, {} pixels of padding", padding))));
  EXPECT_EQ(0, count_pixels(science.image, radius, [&](int x, int y) {
              return flagged(result.difference, x, y, "NO_DATA") != is_padding(x, y);
            }));
  EXPECT_EQ(science.image.at<float>(50, 5), 0);
  EXPECT_EQ(count_flagged(subtract({.blank_padding = false}).difference, radius, "NO_DATA"), 0);
}

TEST_P(SubtractInputs, KeepsZerosThatAreCountsOrFlaggedAlready) {
  for (int y = 0; y < science.image.rows(); ++y) {
    for (int x = 0; x < 30; ++x) {
      science.image.at<float>(y, x) = 0;
      flag(science, x, y, "BAD");
    }
  }
  science.image.at<float>(100, 30) = 0;
  EXPECT_EQ(count_flagged(subtract().difference, radius, "NO_DATA"), 0);

  const auto pixels = reference.image.span<float>();
  const auto sky = static_cast<float>(median({pixels.begin(), pixels.end()}));
  for (float& pixel : pixels) pixel = std::max(pixel - sky, 0.0F);
  EXPECT_EQ(count_flagged(subtract().difference, radius, "NO_DATA"), 0);
}

TEST_P(SubtractInputs, FlagsEveryPixelThatIsNotFiniteAndNoOther) {
  reference.image.at<float>(100, 100) = NAN;
  reference.variance.at<float>(100, 200) = INFINITY;
  science.image.at<float>(200, 100) = -INFINITY;
  science.variance.at<float>(200, 200) = NAN;
  for (const bool decorrelate : {false, true}) {
    const MaskedImage difference = subtract({.decorrelate = decorrelate}).difference;
    EXPECT_EQ(count_flagged(difference, radius, "NO_DATA"), 2 * footprint + 2);
    EXPECT_EQ(0, count_pixels(difference.image, 0, [&](int x, int y) {
                const float pixel = difference.image.at<float>(y, x);
                const float variance = difference.variance.at<float>(y, x);
                return flagged(difference, x, y, "NO_DATA")
                           ? !std::isnan(pixel) || variance != INFINITY
                           : !std::isfinite(pixel + variance);
              }));
    EXPECT_NEAR(noise_of(difference).variance, 1, 0.015);
  }
}

TEST_P(SubtractInputs, KeepsAFlaggedPixelOutOfItsNeighbours) {
  science.image.at<float>(150, 150) = 1e9F;
  flag(science, 150, 150, "BAD");
  const Subtraction result = subtract();
  const MaskedImage& difference = result.difference;
  ASSERT_GT(figure(result.report, "decorrelation_size"), 1);
  EXPECT_EQ(count_flagged(difference, 0, "BAD"), 1);
  EXPECT_NEAR(difference.image.at<float>(150, 150), 1e9, 1e4);
  difference.image.at<float>(150, 150) = 0;
  EXPECT_NEAR(noise_of(difference).variance, 1, 0.015);
}

TEST_P(SubtractInputs, WarnsWhenForcedToSharpen) {
  const Subtraction result = subtract({.direction = SubtractOptions::Direction::convolve_science});
  EXPECT_TRUE(result.fit.convolved_science);
  EXPECT_THAT(result.report, warns_of("must sharpen"));
}

TEST_P(SubtractInputs, UsesTheMarginOfALargerTemplate) {
  // The template has 4 pixels to spare on the left, and plenty on the other sides.
  const MaskedView part = cut_out(science, 4, 30, 350, 280);
  const MaskedImage difference = Subtractor(context).run(part, reference.view()).difference;
  EXPECT_EQ(difference.image.shape(), part.image.shape());
  EXPECT_EQ(std::pair(difference.x0, difference.y0), std::pair(part.x0, part.y0));
  EXPECT_EQ(count_flagged(difference, 0, "NO_DATA"), (radius - 4) * 280);
  EXPECT_TRUE(flagged(difference, radius - 5, 0, "NO_DATA"));
  EXPECT_NEAR(noise_of(difference).variance, 1, 0.02);
}

TEST_P(SubtractInputs, FlagsWhatASmallerTemplateLacks) {
  flag(science, 2, 3, "CR");
  const MaskedView part = cut_out(reference, 50, 0, 300, 290);
  const MaskedImage difference = Subtractor(context).run(science.view(), part).difference;
  EXPECT_EQ(count_flagged(difference, 0, "NO_DATA"), science.image.size() - 280 * 270);
  EXPECT_TRUE(flagged(difference, 2, 3, "CR"));
  EXPECT_NEAR(noise_of(difference).variance, 1, 0.02);
}

TEST_P(SubtractInputs, MergesMasksByNameAndCopiesLabels) {
  reference.planes = {};
  reference.planes.define("DETECTED", 0);
  reference.planes.define("BAD", 8);
  for (int bit = 9; bit < 16; ++bit) reference.planes.define(fmt::format("OWN{}", bit), bit);
  flag(reference, 100, 100, "BAD");
  flag(reference, 200, 100, "DETECTED");
  flag(reference, 300, 100, "OWN15");
  flag(science, 100, 200, "BAD");
  const MaskedImage difference = subtract().difference;
  EXPECT_EQ(difference.mask.type(), DType::u32);
  EXPECT_EQ(difference.planes.find("BAD"), science.planes.find("BAD"));
  EXPECT_EQ(count_flagged(difference, 0, "BAD"), footprint + 1);
  EXPECT_EQ(count_flagged(difference, 0, "OWN15"), footprint);
  EXPECT_EQ(count_flagged(difference, 0, "DETECTED"), 1);
  EXPECT_EQ(count_flagged(difference, radius, "NO_DATA"), 0);
  EXPECT_EQ(count_flagged(subtract({.copied_planes = ""}).difference, 0, "DETECTED"), footprint);
}

TEST_P(SubtractInputs, SavesAreaRoundABadColumnByWeight) {
  for (int y = 0; y < reference.mask.rows(); ++y) flag(reference, 200, y, "BAD");
  const Subtraction result = subtract({.mask_mode = SubtractOptions::MaskMode::weighted});
  const std::vector<double> taps = result.fit.kernel.at(198.5, 165.5);
  std::vector<double> columns(2 * radius + 1);
  double total = 0;
  for (int tap = 0; tap < footprint; ++tap) {
    columns[tap % columns.size()] += std::abs(taps[tap]);
    total += std::abs(taps[tap]);
  }
  for (int i = 0; i <= 2 * radius; ++i) {
    const bool matters = columns[i] > 0.01 * total;
    EXPECT_EQ(flagged(result.difference, 200 + radius - i, 150, "BAD"), matters) << i;
    EXPECT_EQ(flagged(result.difference, 200 + radius - i, 150, "TOUCHED"), !matters) << i;
  }
  EXPECT_LT(count_flagged(result.difference, 0, "BAD"), 12 * reference.mask.rows());
  EXPECT_FALSE(flagged(result.difference, 201 + radius, 150, "BAD,TOUCHED"));
}

TEST_P(SubtractInputs, TakesBareIntegerImagesAndFlagsTheirSaturation) {
  const auto in_counts = [](const View& image) {
    const Array counts(DType::u16, image.shape());
    std::ranges::transform(image.span<float>(), counts.pointer<std::uint16_t>(), [](float pixel) {
      return static_cast<std::uint16_t>(std::clamp(pixel + 0.5F, 0.0F, 65535.0F));
    });
    return counts;
  };
  science.image.at<float>(120, 77) = 1e6;
  science = {in_counts(science.image)};
  reference = {in_counts(reference.image)};
  const Subtraction result = subtract();
  EXPECT_TRUE(flagged(result.difference, 77, 120, "SAT"));
  EXPECT_EQ(count_flagged(result.difference, 0, "SAT"), 1);
  EXPECT_THAT(result.report, warns_of("has no variance"));
  EXPECT_NEAR(figure(result.report, "flux_ratio"), 0.8, 0.005);
  // The sky's own, and the template's after whitening.
  EXPECT_NEAR(result.difference.variance.at<float>(200, 200) / (310 + 0.64 * 100), 1, 0.15);
}

TEST_P(SubtractInputs, KeepsStampsOffPixelsOutsideTheValidRange) {
  science.image.at<float>(120, 77) = -50;
  const Subtraction result = subtract({.min_value = 0, .max_value = 3000});
  EXPECT_TRUE(flagged(result.difference, 77, 120, "BAD"));
  EXPECT_GT(result.report.count("stamps_with_bad_pixels"), 0);
  for (const Stamp& stamp : result.fit.stamps) {
    if (stamp.status != Stamp::Status::used) continue;
    EXPECT_LT(reference.image.at<float>(stamp.y, stamp.x), 3000);
  }
}

TEST_P(SubtractInputs, LowersTheDegreeForFewGivenStampsOnASmallFrame) {
  const scenes::Star star = std::ranges::max(field.stars, {}, [](const scenes::Star& one) {
    return std::min({one.x, one.y, 397 - one.x, 331 - one.y}) > 40 ? one.flux : 0;
  });
  const auto round_star = [&](const MaskedImage& frame) {
    return cut_out(frame, static_cast<int>(star.x) - 28, static_cast<int>(star.y) - 26, 57, 55);
  };
  const Subtraction result =
      Subtractor(context, {.kernel_degree = 1})
          .run(round_star(science), round_star(reference), {.stamps = {{star.x, star.y}, {-9, 0}}});
  EXPECT_EQ(result.report.count("stamps_used"), 1);
  EXPECT_EQ(result.fit.kernel.spatial.degree, 0);
  EXPECT_THAT(result.report, warns_of("lowered from 1 to 0"));
  EXPECT_NEAR(figure(result.report, "flux_ratio"), 0.8, 0.02);
  EXPECT_NEAR(noise_of(result.difference).variance, 1, 0.15);
}

TEST_P(SubtractInputs, FollowsGivenWidthsAndARedundantBasis) {
  EXPECT_EQ(subtract({.science_fwhm = 12, .template_fwhm = 3}).fit.kernel.width, 41);
  const Subtraction twice = subtract({.basis = "0.8:4,1.6:2,1.6:2,3.2:2"});
  EXPECT_EQ(twice.fit.kernel.bases(), 33);
  EXPECT_NEAR(noise_of(twice.difference).variance, 1, 0.02);
}

TEST_P(SubtractInputs, SaysWhyThereIsNoStamp) {
  EXPECT_THAT([&] { subtract({.peak_threshold = 1e6}); }, refused("no source stands"));
  EXPECT_THAT([&] { subtract({.kernel_size = 101, .stamp_size = 255}); }, refused("of an edge"));
  EXPECT_THAT([&] { subtract({}, {.stamps = {{NAN, 1e30}}}); }, refused("given positions"));
  std::ranges::fill(reference.mask.span<std::uint16_t>(), reference.planes.bits("SAT"));
  EXPECT_THAT([&] { subtract(); }, refused("is flagged as"));
  std::ranges::fill(science.image.span<float>(), 7);
  EXPECT_THAT([&] { subtract(); }, refused("science frame is flat"));
  reference.x0 = 390;
  EXPECT_THAT([&] { subtract(); }, refused("overlap by less than"));
  reference.x0 = 397;
  EXPECT_THAT([&] { subtract(); }, refused("do not overlap"));
}

TEST_P(SubtractInputs, RefusesOptionsThatCannotWork) {
  const auto plans = [&](const SubtractOptions& options) {
    return [this, options] { const Subtractor subtractor(context, options); };
  };
  constexpr auto kind = Error::Kind::invalid_option;
  EXPECT_THAT(plans({.kernel_size = 20}), fails_with(kind, "kernel_size must be odd"));
  EXPECT_THAT(plans({.kernel_degree = 5}), fails_with(kind, "kernel_degree"));
  EXPECT_THAT(plans({.basis = "1.5"}), fails_with(kind, "sigma:degree"));
  EXPECT_THAT(plans({.min_value = 2, .max_value = 1}), fails_with(kind, "must be below"));
}

TEST_P(SubtractInputs, GivesTheSameBytesAtAnyThreadCountAndFromDeviceMemory) {
  const Subtraction first = subtract();
  const auto on_device = [](const Context& owner, const MaskedImage& frame) {
    return MaskedImage{owner.copy_to_device(frame.image), owner.copy_to_device(frame.variance),
                       owner.copy_to_device(frame.mask)};
  };
  for (const int threads : {1, 5}) {
    const Context other = make_context(GetParam(), threads);
    const MaskedImage resident = on_device(other, science);
    const Subtraction again = Subtractor(other).run(
        resident.view(), on_device(other, reference).view(), {.keep_matched = true});
    EXPECT_EQ(again.difference.image.location(), resident.image.location());
    EXPECT_EQ(again.matched.location(), resident.image.location());
    EXPECT_EQ(again.fit.kernel.coefficients, first.fit.kernel.coefficients);
    for (Array MaskedImage::* plane :
         {&MaskedImage::image, &MaskedImage::variance, &MaskedImage::mask}) {
      EXPECT_TRUE(same_bytes(other.copy_to_host(again.difference.*plane), first.difference.*plane));
    }
  }
}

TEST_P(SubtractInputs, StaysWithinTwiceItsPlanesAndAllocatesNothingWhenWarm) {
  // With more threads, the pools grow until their tiles have once all overlapped in time.
  context = make_context(GetParam(), 1);
  field = scenes::star_field({.width = 1536, .height = 1536});
  Subtractor subtractor(context);
  const auto run = [&] { subtractor.run(science.view(), reference.view()); };
  for (int warming = 0; warming < 2; ++warming) run();
  const MemoryUse warm = context.memory_use();
  run();
  EXPECT_EQ(context.memory_use().system_allocations, warm.system_allocations);
  // The pools hold the output, and on a GPU the input too.
  const std::size_t frame = science.image.bytes() + science.variance.bytes() + science.mask.bytes();
  EXPECT_LE(warm.peak_host_bytes, 4 * frame);
  EXPECT_LE(warm.peak_device_bytes, 6 * frame);
}

TEST_P(SubtractInputs, ReportsProgressAndCanBeCancelled) {
  std::vector<double> told;
  subtract({}, {.progress = [&](double done) { return told.emplace_back(done) >= 0; }});
  EXPECT_TRUE(std::ranges::is_sorted(told));
  EXPECT_DOUBLE_EQ(told.back(), 1);
  EXPECT_THAT([&] { subtract({}, {.progress = [](double done) { return done < 0.5; }}); },
              fails_with(Error::Kind::cancelled, "cancelled"));
}

}  // namespace
}  // namespace calotype::test
