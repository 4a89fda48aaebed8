// `calotype clean`, from file to file.
#include <cmath>

#include "host/io/clean/sky_beam.hpp"
#include "host/io/fits/file.hpp"
#include "tests/cli/program.hpp"
#include "tests/support/fits_files.hpp"
#include "tests/support/test_data.hpp"

namespace calotype {
namespace {

using namespace ::testing;
using io::fits::radians_per_degree;
using Pixels = std::vector<float>;

constexpr int side = 48;
constexpr std::size_t area = std::size_t{side} * side;
/// Pixels of one arcsec, with east to the left.
constexpr const char* usual_grid = "CDELT1=-2.777777778E-4|CDELT2=2.777777778E-4|";

/// A Gaussian whose major axis is `angle` degrees from y towards -x.
Pixels blob(double major, double minor, double angle = 0, int x0 = side / 2, int y0 = side / 2) {
  const double s = std::sin(angle * radians_per_degree);
  const double c = std::cos(angle * radians_per_degree);
  Pixels pixels(area);
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      const double u = ((x0 - x) * s + (y - y0) * c) / major;
      const double v = ((x0 - x) * c - (y - y0) * s) / minor;
      pixels[y * side + x] = static_cast<float>(std::exp2(-4 * (u * u + v * v)));
    }
  }
  return pixels;
}

/// One source of 1 Jy, seen with a round beam.
Pixels source(double width, int x = 20, int y = 30) { return blob(width, width, 0, x, y); }

class CleanProgram : public Program {
 protected:
  CleanProgram() {
    write("dirty.fits", {source(4)});
    write("psf.fits", {blob(4, 4)});
  }

  static std::string data(const std::string& name) { return test::test_data("clean/" + name); }

  /// `axes` are the cards of all beyond the second; without them, several planes are channels.
  void write(const std::string& name, const std::vector<Pixels>& planes,
             const std::string& cards = usual_grid, std::string axes = "") {
    Pixels all;
    for (const Pixels& plane : planes) all.insert(all.end(), plane.begin(), plane.end());
    if (axes.empty() && planes.size() > 1) {
      axes = fmt::format("NAXIS3={}|CTYPE3='FREQ'|CRPIX3=1|CRVAL3=1E9|CDELT3=1E6|", planes.size());
    }
    const int rank = axes.empty() ? 2 : axes.find("NAXIS4") == std::string::npos ? 3 : 4;
    folder.write(
        name, test::raw_hdu(fmt::format("SIMPLE=T|BITPIX=-32|NAXIS={0}|NAXIS1={1}|NAXIS2={1}|{2}{3}"
                                        "CTYPE1='RA---SIN'|CTYPE2='DEC--SIN'|CRPIX1=25|CRPIX2=25|"
                                        "CRVAL1=0|CRVAL2=-60|",
                                        rank, side, axes, cards),
                            test::big_endian(all)));
  }

  Json clean(const std::string& words) { return report("clean -o out " + words)["items"][0]; }
  Json clean_points(const std::string& more = "") {
    return clean("dirty.fits --psf psf.fits --method hogbom --threshold 1e-3 " + more);
  }

  Pixels pixels(const std::string& name, int plane = 0) {
    const io::fits::File file(folder / name);
    return test::elements(file.read_plane(file.image(), plane, threads));
  }
  io::fits::Header cards(const std::string& name = "out-image.fits") {
    return io::fits::File(folder / name).image().header;
  }
  std::vector<double> beams(const std::string& name) {
    const io::fits::File file(folder / "out-image.fits");
    const io::fits::Hdu* table = file.find("BEAMS");
    return table != nullptr ? file.read_numbers(*table, name) : std::vector<double>();
  }

  /// In arcsec and degrees.
  void expect_beam(double major, double minor, double angle) {
    const io::fits::Header header = cards();
    EXPECT_NEAR(3600 * header.number("BMAJ").value_or(0), major, 0.005 * major);
    EXPECT_NEAR(3600 * header.number("BMIN").value_or(0), minor, 0.005 * minor);
    EXPECT_NEAR(std::remainder(header.number("BPA").value_or(NAN) - angle, 180), 0, 0.3);
  }

  /// The largest difference of two images of M87, without a margin.
  double difference(const std::string& ours, const std::string& theirs, int margin = 0) {
    const Pixels first = pixels(ours);
    const Pixels second = pixels(data(theirs));
    float largest = 0;
    for (int y = margin; y < 256 - margin; ++y) {
      for (int x = margin; x < 256 - margin; ++x) {
        largest = std::max(largest, std::abs(first[y * 256 + x] - second[y * 256 + x]));
      }
    }
    return largest;
  }

  ThreadPool threads{1};
};

TEST_F(CleanProgram, WritesImagesWithTheDirtyCardsAndComponentsWithTheirPlace) {
  write("dirty.fits", {source(4)}, std::string(usual_grid) + "OBJECT='3C0'|DATAMAX=1|");
  EXPECT_EQ(clean_points("--plot")["stop"], "threshold");
  EXPECT_THAT(pixels("out-image.fits"), Pointwise(FloatNear(1e-3), source(4)));
  EXPECT_THAT(pixels("out-residual.fits"), Each(FloatNear(0, 1e-3)));
  EXPECT_NEAR(pixels("out-model.fits")[30 * side + 20], 1, 1e-3);
  EXPECT_EQ(cards().text("OBJECT"), "3C0");
  EXPECT_EQ(cards().text("BUNIT"), "JY/BEAM");
  EXPECT_EQ(cards("out-model.fits").text("BUNIT"), "JY/PIXEL");
  EXPECT_FALSE(cards().has("DATAMAX"));
  EXPECT_THAT(cards().bytes(), HasSubstr("method=hogbom"));
  EXPECT_THAT(folder.read("out.png"), HasSubstr("PNG"));

  EXPECT_THAT(column("out-components.csv", "x"), ElementsAre(20));
  EXPECT_THAT(column("out-components.csv", "flux"), all_near(1));
  // Four pixels to the east are eight arcsec of RA, at this declination.
  EXPECT_THAT(column("out-components.csv", "ra"), all_near(8 / 3600.0, 3e-6));
  EXPECT_THAT(column("out-components.csv", "dec"), all_near(-60 + 6 / 3600.0, 3e-6));
}

TEST_F(CleanProgram, TheBeamsAngleRunsFromNorthThroughEastOnAnyGrid) {
  const auto expect = [&](const std::string& grid, const Pixels& psf, double major, double minor,
                          double angle) {
    SCOPED_TRACE(grid);
    write("dirty.fits", {psf}, grid);
    write("psf.fits", {psf}, grid);
    clean_points();
    expect_beam(major, minor, angle);
    // Given the same beam, it restores the same image.
    clean_points(fmt::format("--beam {},{},{}", major, minor, angle));
    EXPECT_THAT(pixels("out-image.fits"), Pointwise(FloatNear(2e-3), psf));
  };
  expect(usual_grid, blob(8, 4, 30), 8, 4, 30);
  expect("CDELT1=2.777777778E-4|CDELT2=2.777777778E-4|", blob(8, 4, -30), 8, 4, 30);
  expect(std::string(usual_grid) + "CROTA2=20|", blob(8, 4, 30), 8, 4, 10);
  expect("CD1_2=2.777777778E-4|CD2_1=8.333333333E-4|", blob(8, 4), 12, 8, 0);
}

TEST_F(CleanProgram, TheUsersBeamBeatsTheHeadersAndThatTheFit) {
  write("psf.fits", {blob(5, 4)}, std::string(usual_grid) + "BMAJ=0.002|BMIN=0.001|BPA=70|");
  clean_points("--niter 5");
  expect_beam(7.2, 3.6, 70);
  clean_points("--niter 5 --beam 9,3,110");
  expect_beam(9, 3, 110);
  clean_points("--niter 5 --fit-beam");
  expect_beam(5, 4, 0);
}

TEST_F(CleanProgram, MasksAndBoxesBoundTheComponents) {
  Pixels two = source(4);
  std::ranges::transform(two, source(4, 36, 10), two.begin(), std::plus());
  write("dirty.fits", {two});
  Pixels mask(area, NAN);
  mask[10 * side + 36] = 1;
  write("mask.fits", {mask});
  clean_points("--mask mask.fits");
  EXPECT_THAT(column("out-components.csv", "x"), ElementsAre(36));
  clean_points("--box 0,25,20,99");
  EXPECT_THAT(column("out-components.csv", "x"), ElementsAre(20));
  clean_points("--box 20,30,20,30 --mask mask.fits");
  EXPECT_THAT(column("out-components.csv", "x"), ElementsAre(36, 20));
}

TEST_F(CleanProgram, AFinishedModelLeavesNothingToDo) {
  clean_points();
  EXPECT_EQ(report("clean dirty.fits --psf psf.fits --model out-model.fits --threshold 0.01 "
                   "--method hogbom --no-restore -o again")["counts"]["components"],
            0);
  EXPECT_EQ(pixels("again-model.fits"), pixels("out-model.fits"));
  EXPECT_FALSE(std::filesystem::exists(folder / "again-image.fits"));
}

TEST_F(CleanProgram, AFlaggedChannelIsNamedAndSpoilsNoOther) {
  const Pixels blank(area, NAN);
  write("dirty.fits", {source(4), blank, source(6)});
  write("psf.fits", {blob(4, 4), blank, blob(6, 6)});
  const Json item = clean_points("--threads 3");
  EXPECT_EQ(item["counts"]["flagged"], 1);
  EXPECT_THAT(item["warnings"].dump(), HasSubstr("plane 1: "));
  EXPECT_TRUE(cards().flag("CASAMBM"));
  EXPECT_THAT(beams("BMAJ"), Pointwise(DoubleNear(0.02), {4.0, 0.0, 6.0}));
  EXPECT_THAT(pixels("out-model.fits", 1), Each(0));
  EXPECT_THAT(pixels("out-image.fits", 1), Each(IsNan()));
  EXPECT_THAT(pixels("out-image.fits", 2), Pointwise(FloatNear(1e-3), source(6)));
  EXPECT_THAT(column("out-planes.csv", "frequency"), ElementsAre(1e9, 1.001e9, 1.002e9));

  const std::string on_three_threads = folder.read("out-image.fits");
  clean_points("--threads 1");
  EXPECT_TRUE(folder.read("out-image.fits") == on_three_threads);
  EXPECT_EQ(clean_points("--resume")["status"], "skipped");
  EXPECT_EQ(clean_points("--resume --gain 0.2")["status"], "done");

  // A result's table of beams is read, as CASA's is.
  report("clean out-residual.fits --psf out-image.fits --niter 0 -o again");
  EXPECT_THAT(column("again-planes.csv", "bmaj"), Pointwise(DoubleNear(1e-5), beams("BMAJ")));

  clean_points("--common-beam");
  EXPECT_THAT(beams("BMAJ"), IsEmpty());
  EXPECT_NEAR(3600 * cards().number("BMIN").value_or(0), 6, 0.02);
}

TEST_F(CleanProgram, APsfWithoutAMainLobeSpoilsNoOtherChannel) {
  write("dirty.fits", {source(4), source(4)});
  Pixels saddle(area, 0.99F);  // It rises away from the middle rows.
  std::fill_n(saddle.begin() + area / 3, area / 3, 0.4F);
  saddle[area / 2 + side / 2] = 1;
  write("psf.fits", {saddle, blob(4, 4)});
  const Json item = clean("dirty.fits --psf psf.fits --threshold 0.01 --no-restore");
  EXPECT_EQ(item["counts"]["flagged"], 1);
  EXPECT_THAT(item["warnings"].dump(), HasSubstr("plane 0: It was passed through"));
  EXPECT_EQ(pixels("out-residual.fits", 0), source(4));
  EXPECT_THAT(column("out-planes.csv", "bmaj"), Pointwise(DoubleNear(0.02), {0.0, 4.0}));
}

TEST_F(CleanProgram, StokesAndFrequencyMayComeInEitherOrder) {
  write("psf.fits", {blob(4, 4), blob(6, 6)});
  write("dirty.fits", {source(4, 10), source(4, 11), source(6, 12), source(6, 13)}, usual_grid,
        "NAXIS3=2|NAXIS4=2|CTYPE3='STOKES'|CTYPE4='FREQ'|");
  clean_points();
  EXPECT_THAT(column("out-components.csv", "x"), ElementsAre(10, 11, 12, 13));
  EXPECT_THAT(column("out-planes.csv", "channel"), ElementsAre(0, 0, 1, 1));
  EXPECT_THAT(beams("BMAJ"), Pointwise(DoubleNear(0.02), {4.0, 6.0, 4.0, 6.0}));

  write("dirty.fits", {source(4, 10), source(6, 10), source(4, 30), source(6, 30)}, usual_grid,
        "NAXIS3=2|NAXIS4=2|CTYPE3='FREQ'|CTYPE4='STOKES'|");
  clean_points("--join-channels");
  EXPECT_THAT(column("out-components.csv", "x"), ElementsAre(10, 10, 30, 30));
  EXPECT_THAT(column("out-components.csv", "flux"), all_near(1, 2e-3));
}

TEST_F(CleanProgram, EachChannelGetsItsOwnPsfInAnyOrder) {
  for (const int channel : {2, 3, 10}) {
    const std::string axis = fmt::format("NAXIS3=1|CTYPE3='FREQ'|CRVAL3={}E8|", channel);
    const double width = 3 + channel / 4.0;
    write(fmt::format("d{}.fits", channel), {source(width)}, usual_grid, axis);
    write(fmt::format("p{}.fits", channel), {blob(width, width)}, usual_grid, axis);
  }
  for (const auto& [band, width] : {std::pair("low", 3.5), {"mid", 3.75}, {"high", 5.5}}) {
    write(fmt::format("{}.fits", band), {source(width)});
    write(fmt::format("q-{}.fits", band), {blob(width, width)});
    write(fmt::format("r{:.0f}.fits", 4 * width), {blob(width, width)});
  }
  for (const std::string files : {"d3.fits d10.fits d2.fits --psf 'p[0-9]*.fits'",
                                  "low.fits mid.fits high.fits --psf 'q-*.fits'",
                                  "low.fits mid.fits high.fits --psf 'r??.fits'"}) {
    clean(files + " --method hogbom --threshold 1e-3");
    for (int plane = 0; plane < 3; ++plane)
      EXPECT_NEAR(pixels("out-model.fits", plane)[30 * side + 20], 1, 2e-3) << files;
  }

  write("rising.fits", {blob(4, 4), blob(4, 4)});
  expect_failure("clean d3.fits d2.fits --psf rising.fits -o x", 1, "other order of frequency");
}

TEST_F(CleanProgram, KeepsAnotherUnitAndDoesNotMixStokesParameters) {
  write("dirty.fits", {source(4)}, std::string(usual_grid) + "BUNIT='mJy/beam'|");
  clean_points();
  EXPECT_EQ(cards().text("BUNIT"), "mJy/beam");
  expect_failure("clean dirty.fits --psf psf.fits -o x --source-list", 1, "not mJy/beam");

  for (const int stokes : {1, 2}) {
    write(fmt::format("s{}.fits", stokes), {source(4)}, usual_grid,
          fmt::format("NAXIS3=1|NAXIS4=1|CTYPE3='FREQ'|CTYPE4='STOKES'|CRVAL4={}|", stokes));
  }
  expect_failure("clean s1.fits s2.fits --psf psf.fits -o x", 1, "Stokes parameter");
}

TEST_F(CleanProgram, SaysWhyItRefusesAndLeavesNoFiles) {
  const auto refuses = [&](const std::string& words, int status, const std::string& cause) {
    expect_failure("clean -o out/x " + words, status, cause);
    EXPECT_TRUE(!std::filesystem::exists(folder / "out") ||
                std::filesystem::is_empty(folder / "out"))
        << words;
  };
  write("coarse.fits", {blob(4, 4)}, "CDELT1=-0.001|CDELT2=0.001|");
  write("two.fits", {blob(4, 4), blob(4, 4)});
  write("three.fits", {source(4), source(4), source(4)});
  folder.write("cut.fits", folder.read("three.fits").substr(0, 20'000));
  folder.write("bare.fits", test::primary_image(2, Pixels{0, 0, 0, 1}));
  refuses("dirty.fits --psf coarse.fits", 1, "coarse.fits: the PSF is on another pixel scale");
  refuses("three.fits --psf two.fits", 1, "the PSF has 2 channels and the dirty image 3");
  refuses("cut.fits --psf psf.fits", 1, "cut.fits: ");
  refuses("dirty.fits --psf none.fits", 1, "none.fits: ");
  refuses("dirty.fits bare.fits --psf psf.fits", 1, "bare.fits: its axes differ");
  refuses("two.fits three.fits --psf psf.fits", 1, "each of several files must hold one");
  refuses("dirty.fits --psf psf.fits --mask bare.fits", 1, "the mask has 2 x 2 pixels");
  refuses("dirty.fits --psf psf.fits --box 48,0,50,9", 1, "lies outside");
  refuses("bare.fits --psf bare.fits --beam 3", 1, "how large a pixel is");
  refuses("bare.fits --psf bare.fits --source-list", 1, "needs a WCS");
  refuses("three.fits --psf psf.fits --source-list", 1, "describes one plane");
  refuses("dirty.fits", 2, "--psf");
  refuses("dirty.fits --psf psf.fits psf.fits", 2, "in quotes");
  refuses("dirty.fits --psf psf.fits --beam 2,3,0", 2, "--beam must be");
  refuses("dirty.fits --psf psf.fits --box 1,2,3 --box 4,5,6,7,8", 2, "--box must be");
  refuses("dirty.fits --psf psf.fits --box 1,,2,3,4", 2, "--box lacks a number");
}

TEST_F(CleanProgram, ExactHogbomMatchesWscleanOnM87AndDoesNotWrap) {
  CALOTYPE_REQUIRE_TEST_DATA();
  clean(fmt::format("{} --psf {} --method hogbom --exact --niter 1000", data("m87-dirty.fits"),
                    data("m87-psf.fits")));
  EXPECT_LT(difference("out-model.fits", "ref/m87-hogbom1000-model.fits.gz"), 1e-5);
  EXPECT_LT(difference("out-residual.fits", "ref/m87-hogbom1000-residual.fits.gz"), 1e-5);
  EXPECT_LT(difference("out-image.fits", "ref/m87-hogbom1000-image.fits.gz", 40), 1e-5);
  EXPECT_GT(difference("out-image.fits", "ref/m87-hogbom1000-image.fits.gz"), 0.01);
  EXPECT_EQ(cards().integer("NAXIS"), 4);
  expect_beam(3.286e-3, 1.288e-3, 159.46);
}

TEST_F(CleanProgram, TheSkyModelResolvesPixelsOfAQuarterMilliarcsecond) {
  CALOTYPE_REQUIRE_TEST_DATA();
  clean(fmt::format("{} --psf {} --threshold 0.02 --source-list", data("m87-dirty.fits"),
                    data("m87-psf2x.fits")));
  const std::string list = folder.read("out-sources.txt");
  EXPECT_THAT(list, StartsWith("Format = Name, Type, Ra, Dec, I, "));
  EXPECT_THAT(list, HasSubstr(",POINT,12:30:49.4233810,12.23.28.043830,"));  // The central pixel.
  EXPECT_THAT(list, HasSubstr(",GAUSSIAN,12:30:49.42"));
  EXPECT_EQ(std::ranges::count(list, '\n') - 1, std::ssize(column("out-components.csv", "ra")));
}

TEST_F(CleanProgram, OneFileForEachChannelMakesACube) {
  CALOTYPE_REQUIRE_TEST_DATA();
  clean(fmt::format("{} --psf {} --threshold 0.1", data("m87-0001-dirty.fits"),
                    data("m87-0001-psf.fits")));
  const Pixels alone = pixels("out-image.fits");
  clean(fmt::format("{} --psf '{}' --threshold 0.1", data("m87-0*-dirty.fits"),
                    data("m87-0*-psf.fits")));
  EXPECT_EQ(pixels("out-image.fits", 1), alone);
  EXPECT_EQ(cards().integer("NAXIS3"), 2);
  EXPECT_EQ(cards().number("CDELT3"), 8e6);
  EXPECT_THAT(beams("BPA"), ElementsAre(_, DoubleNear(159.717, 1e-3)));
}

TEST_F(CleanProgram, ADivergingChannelIsRolledBackAndNamed) {
  CALOTYPE_REQUIRE_TEST_DATA();
  // Only the PSF that is cut off at the image's size diverges: the other is a narrow Gaussian.
  Pixels psfs(std::size_t{256} * 256);
  const Pixels core = blob(3, 3);
  for (int y = 0; y < side; ++y) {
    std::copy_n(&core[std::size_t{side} * y], side, &psfs[(y + 104) * 256 + 104]);
  }
  Pixels dirty = psfs;
  std::ranges::copy(pixels(data("m87-psf.fits")), std::back_inserter(psfs));
  std::ranges::copy(pixels(data("m87-dirty.fits")), std::back_inserter(dirty));
  const std::string layout = "SIMPLE=T|BITPIX=-32|NAXIS=3|NAXIS1=256|NAXIS2=256|NAXIS3=2";
  folder.write("psf.fits", test::raw_hdu(layout, test::big_endian(psfs)));
  folder.write("dirty.fits", test::raw_hdu(layout, test::big_endian(dirty)));
  const Json item = clean("dirty.fits --psf psf.fits --method hogbom --exact --threshold 0.002");
  EXPECT_EQ(item["counts"]["diverged"], 1);
  EXPECT_THAT(item["warnings"].dump(), HasSubstr("plane 1: "));
  EXPECT_THAT(pixels("out-residual.fits", 0), Each(FloatNear(0, 0.002)));
  EXPECT_THAT(pixels("out-residual.fits", 1), Each(FloatNear(0, 0.04)));
}

TEST_F(CleanProgram, AnUnnormalisedPsfWithWrongCardsIsFitted) {
  CALOTYPE_REQUIRE_TEST_DATA();
  const Json item = clean(
      fmt::format("{} --psf {} --niter 20", data("allsky-dirty.fits"), data("allsky-psf.fits")));
  EXPECT_NEAR(item["psf_peak"].get<double>(), 0.0075, 1e-4);
  EXPECT_NEAR(cards().number("BMAJ").value_or(0) / 0.703125, 8.35, 0.1);
  EXPECT_NEAR(cards().number("BMIN").value_or(0) / 0.703125, 7.78, 0.1);
}

TEST(CommonBeam, IsTheSmallestThatHoldsTwoCrossedOnes) {
  const Beam common = io::common_beam(std::vector<Beam>{{}, {8, 2, 0.3}, {6, 3, 0.3 + M_PI_2}});
  EXPECT_NEAR(common.major, 8, 1e-9);
  EXPECT_NEAR(common.minor, 6, 1e-9);
  EXPECT_NEAR(common.angle, 0.3, 1e-9);
}

TEST(Wcs, EachProjectionPutsAPointAtItsDistance) {
  constexpr double distance = 50 * radians_per_degree;
  for (const auto& [projection, radius] :
       {std::pair{"SIN", std::sin(distance)},
        {"TAN", std::tan(distance)},
        {"ARC", distance},
        {"STG", 2 * std::tan(distance / 2)},
        {"ZEA", 2 * std::sin(distance / 2)},
        {"NCP", (std::cos(M_PI / 18) - 0.5) / std::sin(M_PI / 18)}}) {
    io::fits::Header header;
    header.set("CTYPE1", fmt::format("RA---{}", projection));
    header.set("CRVAL1", -10.0);
    header.set("CRVAL2", 10.0);
    header.set("CDELT1", -1.0);
    const auto wcs = io::fits::Wcs::of(header);
    const auto sky = wcs ? wcs->sky_of({-1, radius / radians_per_degree - 1}) : std::nullopt;
    EXPECT_THAT(sky, Optional(FieldsAre(DoubleNear(350, 1e-9), DoubleNear(60, 1e-9))))
        << projection;
  }
}

}  // namespace
}  // namespace calotype
