// `dic` and `strain` as a user runs them, on speckles whose motion is known.
#include <tiffio.h>

#include <cmath>

#include "host/io/picture.hpp"
#include "host/scenes/speckles.hpp"
#include "tests/cli/program.hpp"

namespace calotype {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pointwise;
using ::testing::StartsWith;

constexpr int side = 96;
const std::string small = " --subset 21 --roi 28,28,68,68";

Array moved(const scenes::Motion& motion, const scenes::SpeckleStyle& style = {}) {
  return scenes::speckles(side, side, style, scenes::origin_under(motion));
}

Array shifted(double u, const scenes::SpeckleStyle& style = {}) {
  return moved([u](Point2) { return Point2{u, -0.5 * u}; }, style);
}

class DicProgram : public Program {
 protected:
  DicProgram() { save("ref.png", shifted(0)); }

  void save(const std::string& name, const View& image) const {
    io::OutputSet files;
    io::write_png(files.add(folder / name), image);
    files.commit();
  }

  /// Frame N has moved by 0.3 N.
  void save_series(std::initializer_list<int> numbers) const {
    for (const int number : numbers) save(fmt::format("in/f{}.png", number), shifted(0.3 * number));
  }

  void save_stack(const std::string& name, const std::vector<Array>& pages) const {
    TIFF* const tiff = TIFFOpen((folder / name).c_str(), "w");
    for (const Array& page : pages) {
      TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, static_cast<int>(page.columns()));
      TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, static_cast<int>(page.rows()));
      TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8);
      TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
      TIFFWriteEncodedStrip(tiff, 0, page.data(), page.size());
      TIFFWriteDirectory(tiff);
    }
    TIFFClose(tiff);
  }

  /// 1% and 2% longer along x.
  void correlate_a_stretch(const std::string& options = "") const {
    for (const int percent : {1, 2}) {
      save(fmt::format("s{}.png", percent),
           moved([=](Point2 at) { return Point2{0.01 * percent * (at.x - 48), 0}; }));
    }
    report("dic ref.png s1.png s2.png -o out" + small + options);
  }

  Json record(const std::string& name) const { return Json::parse(folder.read(name)); }
};

TEST_F(DicProgram, MeasuresAShiftAndRecordsTheSettings) {
  save_series({1});
  save("still.png", shifted(0, {.noise = 2}));
  report("dic ref.png in -o out --scale 0.5 --order 2 --noise-floor still.png --plot" + small);
  EXPECT_THAT(folder.list("out"), ElementsAre("dic.json", "f1.csv", "f1.dic.png"));
  EXPECT_THAT(folder.read("out/f1.csv"), StartsWith("x,y,u,v,zncc,status,"));
  EXPECT_THAT(column("out/f1.csv", "u"), all_near(0.3, 0.02));
  EXPECT_THAT(column("out/f1.csv", "v_mm"), all_near(-0.075, 0.01));
  EXPECT_THAT(column("out/f1.csv", "uxx"), all_near(0, 0.002));
  const Json settings = record("out/dic.json");
  EXPECT_EQ(settings["subset"], 21);
  EXPECT_EQ(settings["shape_function"], "quadratic");
  EXPECT_EQ(settings["grid"]["columns"], 6);
  EXPECT_EQ(settings["image"]["width"], side);
  EXPECT_NEAR(settings["noise_floor"]["bias_u"].get<double>(), 0, 0.01);
  EXPECT_NEAR(settings["noise_floor"]["sd_u"].get<double>(), 0.016, 0.015);
}

TEST_F(DicProgram, ReadsSixteenBitsAndColour) {
  save("deep.png", shifted(0.4, {.type = DType::u16}));
  const Array grey = shifted(0.7);
  std::string colour = fmt::format("P6 {0} {0} 255\n", side);
  for (const std::uint8_t value : grey.span<std::uint8_t>())
    colour.append(3, static_cast<char>(value));
  folder.write("colour.ppm", colour);
  report("dic ref.png deep.png colour.ppm -o out" + small);
  EXPECT_THAT(column("out/deep.csv", "u"), all_near(0.4, 0.02));
  EXPECT_THAT(column("out/colour.csv", "u"), all_near(0.7, 0.02));
}

TEST_F(DicProgram, TakesEachPageOfAStackAsAFrame) {
  save_stack("run.tif", {shifted(0), shifted(0.5), scenes::speckles(50, 40), shifted(1.5)});
  for (const std::string inputs : {"run.tif", "run.tif run.tif"}) {
    expect_failure(fmt::format("dic {} -o out{}", inputs, small), 1,
                   "calotype: run.tif: page 3: it has 50 x 40 pixels");
    EXPECT_THAT(folder.list("out"), ElementsAre("dic.json", "run_0002.csv", "run_0004.csv"));
    EXPECT_THAT(column("out/run_0004.csv", "u"), all_near(1.5, 0.02));
  }
}

TEST_F(DicProgram, PutsTwoBeforeTen) {
  save_series({0, 2, 10});
  for (const std::string inputs : {"in", "in/f0.png in", "ref.png in/f10.png in/f2.png"}) {
    report(fmt::format("dic {} -o out{}", inputs, small));
    const Json frames = record("out/dic.json")["frames"];
    ASSERT_EQ(frames.size(), 2) << inputs;
    EXPECT_EQ(frames[0]["stem"], "f2") << inputs;
  }
}

TEST_F(DicProgram, NamesWhatIsWrongAndKeepsTheRest) {
  save_series({1, 3});
  folder.write("in/f2.png", "not an image");
  const std::string call = "dic ref.png in -o out" + small;
  expect_failure(call, 1, "in/f2.png: this is not a PNG");
  EXPECT_THAT(column("out/f3.csv", "u"), all_near(0.9, 0.02));
  expect_failure(call + " --hole-rectangle 0,0,95,95", 1, "--hole-rectangle 0,0,95,95: ");
  expect_failure(call + " --mask step.pgm", 1, "step.pgm: it has 40 x 40 pixels");
  expect_failure(call + " --annulus 1,2,5,3", 2, "--annulus must be");
  expect_failure(call + " --format xls", 2, "--format must be");
  expect_failure("dic ref.png -o out", 2, "at least one frame");
  expect_failure("strain out --device cpu,cpu", 2, "one device");
  expect_failure("strain out", 1, "f2.csv");
  EXPECT_THAT(column("out/f3.strain.csv", "x"), ::testing::SizeIs(36));
  expect_failure("strain in", 1, "no results of dic");
}

TEST_F(DicProgram, GivesTheSameBytesOnSeveralDevicesAndAfterResuming) {
  save_series({1, 2, 3, 4});
  const std::string call = "dic ref.png in --reference previous" + small;
  report(call + " -o one");
  report(call + " -o many --device cpu,cpu,cpu --threads 3");
  std::filesystem::remove(folder / "many/f3.csv");
  const Json resumed = report(call + " -o many --resume");
  EXPECT_EQ(resumed["items"][1]["status"], "skipped");
  EXPECT_EQ(resumed["items"][2]["status"], "done");
  for (const std::string& name : folder.list("one")) {
    EXPECT_EQ(folder.read("many/" + name), folder.read("one/" + name)) << name;
  }
  EXPECT_THAT(column("one/f4.csv", "u"), all_near(1.2, 0.05));

  // Later frames depend on an earlier one.
  save("in/f2.png", shifted(0.5));
  const Json changed = report(call + " -o many --resume");
  EXPECT_EQ(changed["items"][0]["status"], "skipped");
  EXPECT_EQ(changed["items"][3]["status"], "done");
}

TEST_F(DicProgram, MeasuresAtListedPointsAndRoundHoles) {
  save_series({1});
  folder.write("points.csv", "\xef\xbb\xbfName;Y;X\r\n\"a\";40.5;30\r\nb;50;60.25\r\n");
  report("dic ref.png in -o listed --subset 21 --points points.csv");
  EXPECT_THAT(column("listed/f1.csv", "x"), ElementsAre(30, 60.25));
  EXPECT_THAT(column("listed/f1.csv", "u"), all_near(0.3, 0.02));
  const Json holed = report("dic ref.png in -o holed --hole-annulus 28,28,0,5" + small);
  EXPECT_GE(holed["counts"]["masked"], 1);
  EXPECT_TRUE(std::isnan(column("holed/f1.csv", "u").front()));
  EXPECT_NEAR(column("holed/f1.csv", "u").back(), 0.3, 0.02);
}

TEST_F(DicProgram, TimesTheFirstPair) {
  save_series({1, 2});
  EXPECT_GT(report("bench --seconds 0 -- dic ref.png in" + small)["seconds"]["compute"], 0);
}

TEST_F(DicProgram, GivesStrainAndHistories) {
  correlate_a_stretch(" --scale 0.1");
  report("strain out --window 5 --extensometer 30,48,66,48 --gauge 36,36,60,60 --plot");
  EXPECT_NEAR(column("out/s2.strain.csv", "exx")[14], 0.0202, 5e-4);
  EXPECT_THAT(folder.read("out/s2.strain.csv"), HasSubstr(",green,"));
  EXPECT_EQ(record("out/strain.json")["gauge_length"], 4 * 8 + 21);
  const auto history = [&](const char* name) { return column("out/strain.history.csv", name); };
  EXPECT_THAT(history("frame"), ElementsAre(0, 1, 2));
  EXPECT_THAT(history("extensometer1_length_mm"),
              Pointwise(DoubleNear(0.005), {3.6, 3.636, 3.672}));
  EXPECT_THAT(history("gauge1_exx"), Pointwise(DoubleNear(5e-4), {0.0, 0.01005, 0.0202}));
  EXPECT_THAT(folder.read("out/strain.history.png"), StartsWith("\x89PNG"));

  // Without the record, and among its own outputs.
  const std::vector<double> exx = history("gauge1_exx");
  const std::vector<std::string> names = folder.list("out");
  std::filesystem::remove(folder / "out/dic.json");
  report("strain out --window 5 --gauge 36,36,60,60");
  EXPECT_EQ(history("gauge1_exx"), exx);
  EXPECT_EQ(folder.list("out").size(), names.size() - 1);
}

TEST_F(DicProgram, GivesStrainFromBinaryResults) {
  correlate_a_stretch(" --format npy,vtk");
  report("strain out -o small --measure small --format csv,vtk");
  EXPECT_NEAR(column("small/s2.strain.csv", "exx")[14], 0.02, 5e-4);
  EXPECT_THAT(folder.read("out/s1.dic.vtk"), HasSubstr("\nCELLS 25 125\n"));
  EXPECT_THAT(folder.read("small/s1.strain.vtk"), HasSubstr("\nexx 1 36 float\n"));
}

}  // namespace
}  // namespace calotype
