#include "host/io/convolve/exposure.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "host/io/convolve/grid.hpp"
#include "host/io/convolve/model_file.hpp"
#include "host/io/convolve/stamp_list.hpp"
#include "host/io/fits/file.hpp"
#include "host/scenes/random.hpp"
#include "host/scenes/star_field.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/fits_files.hpp"
#include "tests/support/scratch_folder.hpp"
#include "tests/support/test_data.hpp"

namespace calotype::io {
namespace {

using namespace ::testing;
using namespace test;

constexpr auto invalid = Error::Kind::invalid_input;
const std::vector<float> four{1, 2, 3, 4};

class Exposures : public Test {
 protected:
  Exposure read(const std::string& bytes, ExposureSource source = {}) {
    source.image.path = folder.write("in.fits", bytes);
    return read_exposure(source, threads);
  }

  /// The variance that is modelled for a pixel 5000 counts above a noisy sky, and for the sky.
  std::pair<float, float> modelled(float sky, float sigma, const std::string& cards,
                                   const Detector& given = {}) {
    std::vector<float> pixels(200 * 200);
    std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed)
    std::ranges::generate(pixels, [&] { return std::normal_distribution(sky, sigma)(random); });
    pixels[0] = sky + 5000;
    pixels[1] = sky;
    const Exposure frame = read(primary_image(200, pixels, cards), {.detector = given});
    return {frame.variance.at<float>(0, 0), frame.variance.at<float>(0, 1)};
  }
  static auto near(float star, float sky, float part = 0.03) {
    return Pair(FloatNear(star, part * star), FloatNear(sky, part * sky));
  }

  Origin place(const std::string& science, const std::string& reference, int template_side = 100,
               Alignment alignment = Alignment::origins) {
    const auto frame = [&](int side, const std::string& cards) {
      return read(primary_image(side, std::vector<float>(side * side), cards));
    };
    return place_template(frame(100, science), frame(template_side, reference), alignment);
  }
  static std::string wcs(double crpix1, double ra = 150, double scale = 1e-4) {
    return fmt::format(
        "CTYPE1='RA---TAN'|CRVAL1={}|CRVAL2=60|CRPIX1={}|CRPIX2=50|CD1_1={}|CD2_2={}|", ra, crpix1,
        -scale, scale);
  }

  ScratchFolder folder;
  ThreadPool threads{2};
};

auto mask_of(const Exposure& frame) { return elements<std::uint16_t>(frame.mask); }

TEST_F(Exposures, ReadsEachGenerationOfTheLsstLayout) {
  const std::vector<std::int16_t> words{0, 1, 256, -32768};
  const std::string names = "MP_BAD=0|HIERARCH MP_NO_DATA = 15|HIERARCH MP_CROSSTALK = 8|";
  const std::vector<float> variance{5, 6, 7, 8};
  for (const std::string& bytes :
       {empty_primary() + image_extension(2, four, "EXTNAME='IMAGE'|CRVAL1A=7|CRVAL2A=-3") +
            image_extension(2, variance, "EXTNAME='variance'") +
            image_extension(2, words, names + "EXTNAME='MASK'"),
        empty_primary(names) + image_extension(2, four, "EXTTYPE='IMAGE'|LTV1=-7|LTV2=3") +
            image_extension(2, words, "EXTTYPE='MASK'") +
            image_extension(2, variance, "EXTTYPE='VARIANCE'"),
        primary_image(2, four, "LTV1=-7.0|LTV2=3.0") + image_extension(2, words, names) +
            image_extension(2, variance)}) {
    const Exposure frame = read(bytes);
    EXPECT_EQ(elements(frame.image), four);
    EXPECT_EQ(elements(frame.variance), variance);
    EXPECT_THAT(mask_of(frame), ElementsAre(0, 1, 256, 32768));
    EXPECT_EQ(frame.planes.bits("CROSSTALK,NO_DATA"), 0x8100);
    EXPECT_THAT(std::pair(frame.x0, frame.y0), Pair(7, -3));
    EXPECT_THAT(frame.warnings, IsEmpty());
  }
}

TEST_F(Exposures, KeepsTheDetectorsOfOneFileApart) {
  const std::string bytes = empty_primary() + image_extension<float>(1, {1}, "EXTNAME='SCI'") +
                            image_extension<float>(1, {2}, "EXTNAME='ERR'") +
                            image_extension<float>(1, {3}, "EXTNAME='SCI'") +
                            image_extension<float>(1, {4}, "EXTNAME='ERR'") +
                            image_extension<int>(1, {64}, "EXTNAME='DQ'");
  const Exposure first = read(bytes);
  EXPECT_THAT(elements(first.variance), ElementsAre(4));
  EXPECT_TRUE(first.mask.empty());
  EXPECT_THAT(first.warnings, ElementsAre(HasSubstr("HDU 1 was used")));
  const Exposure second = read(bytes, {.image = {.hdu = "3"}});
  EXPECT_THAT(elements(second.variance), ElementsAre(16));
  EXPECT_THAT(mask_of(second), ElementsAre(1));
}

TEST_F(Exposures, TakesMaskAndNoiseFromSeparateFiles) {
  const std::string noise = folder.write("noise.fits", primary_image<double>(2, {4, 0.5, 0, 2}));
  const std::string mask = folder.write("mask.fits", primary_image<float>(2, {0, 0.5, 0, 8}));
  const auto with = [&](NoiseKind kind) {
    return read(primary_image(2, four), {.mask = {mask}, .noise = {noise}, .noise_kind = kind});
  };
  EXPECT_THAT(elements(with(NoiseKind::variance).variance), ElementsAre(4, 0.5, 0, 2));
  EXPECT_THAT(elements(with(NoiseKind::sigma).variance), ElementsAre(16, 0.25, 0, 4));
  const Exposure weighted = with(NoiseKind::weight);
  EXPECT_THAT(elements(weighted.variance), ElementsAre(0.25, 2, INFINITY, 0.5));
  EXPECT_THAT(mask_of(weighted), ElementsAre(0, 1, weighted.planes.bits("NO_DATA"), 1));
  EXPECT_THAT([&] { read(primary_image(4, four), {.mask = {mask}}); },
              fails_with(invalid, "mask.fits: HDU 0 has 2 x 2 pixels, not the image's 4 x 1"));
}

TEST_F(Exposures, MarksSaturationByFlagCardOrType) {
  const std::vector<std::int16_t> samples{-32000, -32000, -32000, 0, 20'000, 32767};
  const std::string plain = primary_image(6, samples, "BZERO=32768");
  const std::string stated = primary_image(6, samples, "BZERO=32768|SATURATE=50000");
  EXPECT_THAT(mask_of(read(plain)), ElementsAre(0, 0, 0, 0, 0, 2));
  EXPECT_THAT(mask_of(read(stated, {.saturation = 100'000})), Each(0));
  EXPECT_THAT(mask_of(read(stated)), ElementsAre(0, 0, 0, 0, 2, 2));
  EXPECT_THAT(mask_of(read(stated, {.saturation = 30'000})), ElementsAre(0, 0, 0, 2, 2, 2));
}

TEST_F(Exposures, WidensAFullMaskForANewPlane) {
  const Exposure frame =
      read(primary_image(2, four) +
               image_extension<std::int16_t>(2, {0, 0, 0, -32768}, "EXTNAME='MASK'|MP_BAD=15"),
           {.saturation = 3});
  EXPECT_THAT(elements<std::uint32_t>(frame.mask), ElementsAre(0, 0, 0x10000, 0x18000));
}

TEST_F(Exposures, ModelsTheVarianceFromWhatIsKnown) {
  // With a gain of 2 and a read noise of 10, a sky of 750 has a variance of 400.
  EXPECT_THAT(modelled(750, 20, "", {2, 10}), near(2900, 400, 1e-6));
  EXPECT_THAT(modelled(750, 20, "GAIN=2|RDNOISE=10"), near(2900, 400, 1e-6));
  // The sky has been subtracted, or lies on a bias level.
  EXPECT_THAT(modelled(0, 20, "", {2, 10}), near(2900, 400));
  EXPECT_THAT(modelled(0, 20, "GAIN=2"), near(2900, 400));
  EXPECT_THAT(modelled(3000, 20, "GAIN=2"), near(2900, 400));
  // Nothing is known.
  EXPECT_THAT(modelled(800, 20, ""), near(2900, 400));
  EXPECT_THAT(modelled(0, 20, ""), near(400, 400));
}

TEST_F(Exposures, DoesNotTakeACrowdOfStarsForNoise) {
  const MaskedImage crowd =
      scenes::star_field(
          {.width = 300, .height = 300, .pixels_per_star = 40, .faintest_flux = 3000})
          .reference;
  const Exposure frame = read(
      primary_image(
          300, std::vector(crowd.image.pointer<float>(), crowd.image.pointer<float>() + 90000), ""),
      {.detector = {1}});
  double ratio = 0;
  for (int n = 0; n < 90000; ++n)
    ratio += frame.variance.span<float>()[n] / crowd.variance.span<float>()[n] / 90000;
  EXPECT_NEAR(ratio, 1, 0.05);
}

TEST_F(Exposures, ModelsTheVarianceOfFewCounts) {
  std::mt19937 random(5);  // NOLINT(bugprone-random-generator-seed)
  for (const auto& [mean, one, cards] :
       {std::tuple(0.05, 1.0F, "GAIN=1"), {0.5, 0.25F, "GAIN=4"}, {2, 0.37F, ""}}) {
    std::poisson_distribution<int> photons(mean);
    std::vector<float> pixels(300 * 300);
    for (float& pixel : pixels) pixel = one * photons(random);
    pixels[1000] = 400 * one;
    const Exposure frame = read(primary_image(300, pixels, cards));
    EXPECT_EQ(frame.variance_source, "few counts");
    const auto variances = frame.variance.span<float>();
    EXPECT_NEAR(variances[0] / (mean * one * one), 1, 0.15);
    EXPECT_FLOAT_EQ(variances[1000], 400 * one * one);
  }
}

TEST_F(Exposures, FewCountsFollowAGradientButNotPadding) {
  std::mt19937 random(6);  // NOLINT(bugprone-random-generator-seed)
  const auto sky = [](int y) { return 0.5 + y / 100.0; };
  std::vector<float> pixels(320 * 320);
  for (int n = 0; n < std::ssize(pixels); ++n) {
    pixels[n] = n % 320 < 140 ? 0 : std::poisson_distribution<int>(sky(n / 320))(random);
  }
  const Array variance = read(primary_image(320, pixels, "")).variance;
  for (const int y : {16, 144, 304}) {
    for (const int x : {150, 300})
      EXPECT_NEAR(variance.at<float>(y, x) / sky(y), 1, 0.15) << x << ' ' << y;
  }
}

TEST_F(Exposures, TheSkysVarianceOfSomeCountsHasNoBias) {
  std::mt19937 random(8);  // NOLINT(bugprone-random-generator-seed)
  for (const double mean : {4, 10, 40}) {
    std::vector<float> pixels(300 * 300);
    for (float& pixel : pixels) pixel = std::poisson_distribution<int>(mean)(random);
    EXPECT_NEAR(read(primary_image(300, pixels, "")).variance.at<float>(0, 0) / mean, 1, 0.03);
  }
}

TEST_F(Exposures, NoiseThatIsClippedAtZeroIsNotFewCounts) {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed)
  std::normal_distribution<float> noise(3, 10);
  std::vector<float> pixels(200 * 200);
  for (float& pixel : pixels) pixel = std::max(std::round(noise(random)), 0.0F);
  EXPECT_EQ(read(primary_image(200, pixels, "")).variance_source, "sky");
}

TEST_F(Exposures, RefusesCubesAndClashingMaskNames) {
  EXPECT_THAT([&] { read(raw_hdu("SIMPLE=T|BITPIX=8|NAXIS=3|NAXIS1=1|NAXIS2=1|NAXIS3=3", "abc")); },
              fails_with(invalid, "a cube of 3 planes"));
  const std::string mask =
      image_extension<int>(2, {0, 0, 0, 0}, "EXTNAME='MASK'|MP_BAD=1|MP_SAT=1");
  EXPECT_THAT([&] { read(primary_image(2, four) + mask); },
              fails_with(invalid, "in.fits: HDU 1: mask bit 1 is both BAD and SAT"));
}

TEST_F(Exposures, WritingKeepsPlanesOriginAndCardsButNoChecksum) {
  Exposure frame =
      read(primary_image(2, four, wcs(3) + "LTV1=-5|OBJECT='M87' / kept|CHECKSUM='x'|GAIN=1"),
           {.saturation = 4});
  frame.planes.add("A_LONG_NAME");
  OutputSet files;
  fits::Writer writer(files.add(folder / "out.fits"), fits::Compression::none, threads);
  write_exposure(writer, frame.view(), frame.cards);
  files.commit();

  const Exposure back = read_exposure({.image = {folder / "out.fits"}}, threads);
  EXPECT_EQ(elements(back.variance), elements(frame.variance));
  EXPECT_EQ(mask_of(back), mask_of(frame));
  EXPECT_EQ(back.planes, frame.planes);
  EXPECT_EQ(back.x0, 5);
  EXPECT_THAT(folder.read("out.fits"),
              AllOf(HasSubstr("OBJECT  = 'M87' / kept"), Not(HasSubstr("CHECKSUM"))));
  EXPECT_EQ(fits::File(folder / "out.fits").find("MASK")->header.number("CRPIX1"), 3);
}

TEST_F(Exposures, AfwsTileCompressedCopyEqualsItsOriginal) {
  CALOTYPE_REQUIRE_TEST_DATA();
  const Exposure plain = read_exposure({.image = {test_data("convolve/hsc_calexp.fits")}}, threads);
  const Exposure tiled =
      read_exposure({.image = {test_data("convolve/hsc_tilecompressed.fits")}}, threads);
  EXPECT_THAT(elements(tiled.image), Pointwise(NanSensitiveFloatNear(0), elements(plain.image)));
  EXPECT_EQ(elements(tiled.variance), elements(plain.variance));
  EXPECT_THAT(std::pair(plain.x0, tiled.y0), Pair(100, 100));
  EXPECT_THAT(std::pair(plain.planes.find("NO_DATA"), tiled.planes.find("NO_DATA")), Pair(9, 8));
}

TEST_F(Exposures, PlacesATemplateOnTheSameGrid) {
  EXPECT_THAT(place("", ""), FieldsAre(0, 0));
  EXPECT_THAT(place("LTV1=-20|LTV2=-10", "", 130), FieldsAre(0, 0));
  EXPECT_THAT(place(wcs(50) + "LTV1=-20", wcs(55) + "LTV1=-15", 130), FieldsAre(15, 0));
  // The same grid, described from a tangent point 10 pixels further east.
  EXPECT_THAT(place(wcs(50), wcs(40, 150.002)), FieldsAre(0, 0));
  EXPECT_THAT(place(wcs(50), wcs(57), 130, Alignment::wcs), FieldsAre(-7, 0));
  EXPECT_THAT(place(wcs(50) + "LTV1=-4", wcs(50, 10), 100, Alignment::pixels), FieldsAre(4, 0));
}

TEST_F(Exposures, SaysWhyGridsDiffer) {
  EXPECT_THAT([&] { place(wcs(50), wcs(57)); }, fails_with(invalid, "(-7, 0) pixels"));
  EXPECT_THAT([&] { place(wcs(50), wcs(50, 150, 1.1e-4)); },
              fails_with(invalid, "scale or rotation"));
  EXPECT_THAT([&] { place(wcs(50), wcs(50, 330)); }, fails_with(invalid, "another pixel grid"));
  EXPECT_THAT([&] { place("", "", 90); }, fails_with(invalid, "nothing says how"));
  EXPECT_THAT([&] { place("LTV1=-20", ""); }, fails_with(invalid, "nothing says how"));
  EXPECT_THAT([&] { place("LTV1=0", "LTV1=-100"); }, fails_with(invalid, "do not overlap"));
}

using ModelFiles = Exposures;

// Files like this one are in users' archives. Never change it; add another for a new format.
TEST_F(ModelFiles, Format1Opens) {
  const std::string box = "SPATIAL='CHEBYSHEV'|XMIN=0.|XMAX=10.|YMIN=-4.|YMAX=4.|";
  const StoredModel model = read_kernel_model(folder.write(
      "model.fits",
      empty_primary() +
          raw_hdu(
              "XTENSION='IMAGE'|BITPIX=-64|NAXIS=3|NAXIS1=2|NAXIS2=1|NAXIS3=2|PCOUNT=0|GCOUNT=1|"
              "EXTNAME='BASIS'|MODELFMT=1|CENTERX=1|CENTERY=0",
              big_endian<double>({1, 0, 0, 1})) +
          image_extension<double>(3, {1, 2, 3, 4, 5, 6}, box + "EXTNAME='COEFF'") +
          image_extension<double>(3, {7, 8, 9}, box + "EXTNAME='BACKGROUND'")));
  EXPECT_EQ(model.kernel.left(), 1);
  EXPECT_THAT(model.kernel.at(10, -2), ElementsAre(1 + 2 - 1.5, 4 + 5 - 3));
  EXPECT_THAT(model.background, ElementsAre(7, 8, 9));
  EXPECT_THAT(model.background_terms.at(0, 4), ElementsAre(1, -1, 1));
}

TEST_F(ModelFiles, AFitComesBackExactly) {
  KernelFit fit{
      .kernel = KernelModel::alard_lupton(5, parse_modulated_gaussians("1:1")),
      .background = {0.1},
      .stamps = {{3, 4, 2, Stamp::Status::used}, {5, 6, 2, Stamp::Status::rejected_flux}}};
  fit.kernel.spatial = {1, SpatialTerms::Kind::chebyshev, 1.0 / 3, 99, -5, 7};
  fit.kernel.coefficients = {1, 2, 3, 4, 5, 6, 7, 8, 1.0 / 9};
  OutputSet files;
  fits::Writer writer(files.add(folder / "fit.fits"), fits::Compression::tiles, threads);
  write_kernel_fit(writer, fit);
  files.commit();
  const StoredModel model = read_kernel_model(folder / "fit.fits");
  EXPECT_EQ(model.kernel.at(17, 3), fit.kernel.at(17, 3));
  EXPECT_EQ(model.background, fit.background);
  EXPECT_THAT(read_stamp_list(folder / "fit.fits"), ElementsAre(FieldsAre(3, 4)));
}

TEST_F(ModelFiles, APlainImageIsAFixedKernel) {
  const StoredModel model =
      read_kernel_model(folder.write("k.fits", primary_image<int>(3, {1, 0, -1})));
  EXPECT_THAT(model.kernel.at(5, 5), ElementsAre(1, 0, -1));
}

TEST_F(ModelFiles, FaultsNameFileAndCause) {
  const auto refused = [&](const std::string& bytes, const std::string& cause) {
    EXPECT_THAT([&] { read_kernel_model(folder.write("k.fits", bytes)); },
                fails_with(invalid, "k.fits: " + cause));
  };
  const auto model = [](const std::string& basis, const std::string& terms, int count = 3) {
    return primary_image(2, four, "EXTNAME='BASIS'|" + basis) +
           image_extension(count, std::vector<double>(count), "EXTNAME='COEFF'|" + terms);
  };
  refused(model("MODELFMT=2", ""), "the model has format 2");
  refused(model("CENTERX=2", ""), "the centre (2, 0) lies outside");
  refused(model("", "SPATIAL='SPLINE'"), "SPATIAL must be");
  refused(model("", "SPATIAL='CHEBYSHEV'"), "Chebyshev terms need a number in the card XMIN");
  refused(model("", "", 4), "a basis needs 1, 3, 6");
  refused(primary_image(2, four, "EXTNAME='BASIS'"), "a model needs both");
  refused(primary_image(300, std::vector<float>(300)), "an image of 300 x 1 is no kernel");
  refused(primary_image<float>(1, {NAN}), "the kernel model holds a value that is not finite");
}

TEST(SkyNoise, LeavesOutAnAreaFilledWithOneValue) {
  const Array image(DType::f32, {200, 200});
  scenes::Random random(5);
  for (int at = 0; float& pixel : image.span<float>())
    pixel = at++ % 200 < 120 ? 1e-30F : static_cast<float>(100 + 3 * random.normal());
  EXPECT_NEAR(measure_sky(image).variance, 9, 1);
}

using StampLists = Exposures;

TEST_F(StampLists, TakePlainColumnsAndTables) {
  for (const char* text :
       {"10.5 20\n  30   40 999 # bright\n", "# stars\n10.5\t20\r\n\r\n30\t40",
        "name,Y,X\n\"a, b\",20,10.5\n,40,30\n,,\n", "# x and y in pixels\n10.5 20 7\n30 40 7\n",
        "name,x,y\nGauge #1,10.5,20\nB,30,40\n", "# id x y\n1 10.5 20\n2 30 40\n",
        "\"x\"; \"y\"\n10.5; 20\n30; 40\n"}) {
    EXPECT_THAT(read_stamp_list(folder.write("stamps.txt", text)),
                ElementsAre(FieldsAre(10.5, 20), FieldsAre(30, 40)))
        << text;
  }
}

TEST_F(StampLists, NameTheLineAtFault) {
  const auto refused = [&](const std::string& text, const std::string& cause) {
    EXPECT_THAT([&] { read_stamp_list(folder.write("s.txt", text)); }, fails_with(invalid, cause));
  };
  refused("1 2\n\n3\n", "s.txt: line 3");
  refused("ra,dec\n1,2\n", "s.txt: line 1");
  refused("10,5 20,5\n", "s.txt: line 1");
  refused("1 nan\n", "s.txt: line 1");
  refused("1,2\r3,4\r#N/A,6\r", "s.txt: line 3");
  refused("\"x\" \"y\"\n\"7\" 60 50\n", "line 2 has more cells than the header");
  refused("# id xcentroid ycentroid\n7 60 50\n", "line 1 looks like a header of other columns");
  refused("# 1 NUMBER\n# 2 X_IMAGE\n1 60 50\n2 9 8\n", "line 3 seems to start with a row number");
  refused("+-1 2\n", "s.txt: line 1");
  refused("x,y\n", "lists no stamps");
}

}  // namespace
}  // namespace calotype::io
