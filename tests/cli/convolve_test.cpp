// `calotype convolve` and `calotype subtract`, from file to file.
#include <cmath>

#include "calotype/context.hpp"

#include "host/io/convolve/exposure.hpp"
#include "host/io/fits/file.hpp"
#include "host/io/image.hpp"
#include "host/scenes/star_field.hpp"
#include "runtime/median.hpp"
#include "tests/cli/program.hpp"
#include "tests/support/fits_files.hpp"
#include "tests/support/test_data.hpp"

namespace calotype {
namespace {

using namespace ::testing;
using test::elements;

class FitsProgram : public Program {
 protected:
  static std::string data(const std::string& name) { return test::test_data("convolve/" + name); }

  /// `name` is in the folder, unless it is absolute.
  io::Exposure read(const std::string& name) {
    return io::read_exposure({{folder / name}}, threads);
  }

  void write(const std::string& name, const MaskedView& frame) {
    io::OutputSet files;
    io::fits::Writer writer(files.add(folder / name), io::fits::compression_for(name), threads);
    io::write_exposure(writer, frame, {});
    writer.finish();
    files.commit();
  }

  /// Writes science.fits and template.fits.
  scenes::StarField write_pair() {
    scenes::StarField field =
        scenes::star_field({.width = 600, .height = 520, .pixels_per_star = 700});
    write("science.fits", field.science.view());
    write("template.fits", field.reference.view());
    return field;
  }

  /// Whether each pixel has the plane's bit.
  static std::vector<bool> plane(const io::Exposure& frame, const std::string& name) {
    std::vector<bool> set;
    visit(frame.mask.type(), [&, bit = frame.planes.bits(name)]<class T>(T) {
      for (const T word : frame.mask.span<T>())
        set.push_back((static_cast<std::uint32_t>(word) & bit) != 0);
    });
    return set;
  }

  /// The rms of value(y, x), without a border of 20 pixels, over the pixels where it has one.
  template <class Value>
  static double rms(const View& frame, Value value) {
    double squares = 0;
    double count = 0;
    for (std::int64_t y = 20; y < frame.rows() - 20; ++y) {
      for (std::int64_t x = 20; x < frame.columns() - 20; ++x) {
        if (const std::optional<double> here = value(y, x)) {
          squares += *here * *here;
          ++count;
        }
      }
    }
    return std::sqrt(squares / count);
  }

  /// 1 for a difference that holds only the noise that its variance states.
  static double scatter(const io::Exposure& frame) {
    return rms(frame.image, [&](auto y, auto x) {
      return frame.image.at<float>(y, x) / std::sqrt(frame.variance.at<float>(y, x));
    });
  }

  /// The rms of a real pair's difference, over all pixels and over sources. Pixels within 20 of a
  /// value of 60000 or more are left out.
  std::pair<double, double> score(const std::string& science_file, const std::string& template_file,
                                  double source_level) {
    report(
        fmt::format("subtract {} {} -o diff.fits --no-decorrelate", science_file, template_file));
    const Array science = read(science_file).image;
    const Array reference = read(template_file).image;
    const Array difference = read("diff.fits").image;
    const std::int64_t width = science.columns();
    std::vector<bool> clipped(science.size());
    for (std::int64_t at = 0; at < science.size(); ++at) {
      if (std::max(science.pointer<float>()[at], reference.pointer<float>()[at]) < 60'000) continue;
      for (auto y = at / width - 20; y <= at / width + 20; ++y) {
        for (auto x = at % width - 20; x <= at % width + 20; ++x) {
          if (y >= 0 && y < science.rows() && x >= 0 && x < width) clipped[y * width + x] = true;
        }
      }
    }
    const auto above = [&](double level) {
      return rms(science, [&](auto y, auto x) -> std::optional<double> {
        if (clipped[y * width + x] || science.at<float>(y, x) <= level) return {};
        return difference.at<float>(y, x);
      });
    };
    const std::span<float> values = science.span<float>();
    return {above(-INFINITY), above(median({values.begin(), values.end()}) + source_level)};
  }

  void expect_afws_result(const std::string& words, const std::string& reference) {
    report("convolve -o out.fits " + words);
    const io::Exposure ours = read("out.fits");
    const io::Exposure afw = read(data(reference));
    const auto near = [](float floor) {
      return Truly([floor](const std::tuple<float, float>& pair) {
        const auto [value, truth] = pair;
        return value == truth || (std::isnan(value) && std::isnan(truth)) ||
               std::abs(value - truth) <= 5e-6 * std::abs(truth) + floor;
      });
    };
    EXPECT_THAT(elements(ours.image), Pointwise(near(1e-3), elements(afw.image)));
    EXPECT_THAT(elements(ours.variance), Pointwise(near(0), elements(afw.variance)));
    for (int bit = 0; bit < MaskPlanes::max_bits; ++bit) {
      const std::string& name = afw.planes.name(bit);
      EXPECT_EQ(plane(ours, name), plane(afw, name)) << name;
    }
    EXPECT_THAT(std::pair(ours.x0, ours.y0), Pair(100, 100));
  }

  ThreadPool threads{1};
};

using ConvolveCommand = FitsProgram;
using SubtractCommand = FitsProgram;

TEST_F(ConvolveCommand, NamedGaussiansGiveAfwsResult) {
  CALOTYPE_REQUIRE_TEST_DATA();
  std::vector<double> coefficients;
  for (int k = 0; k < 5; ++k) {
    for (const double term : {0.1, 0.002, 0.003, 0.4, 0.5, 0.6, 0.0007, 0.0008, 0.0009, 0.00011}) {
      coefficients.push_back(k + term);
    }
  }
  folder.write("a.cfg", fmt::format("gaussians = 2, 0.5:4, 0.5:4:45, 0.5:4:90, 4\nkernel_size = 5\n"
                                    "coefficients = {}\n",
                                    fmt::join(coefficients, ", ")));
  for (const char* input : {"hsc_calexp.fits", "hsc_tilecompressed.fits"}) {
    expect_afws_result(data(input) + " --config a.cfg", "hsc_afw_A.fits.gz");
  }
}

TEST_F(ConvolveCommand, AStoredModelGivesAfwsResult) {
  CALOTYPE_REQUIRE_TEST_DATA();
  const std::string words =
      data("hsc_calexp.fits") + " --no-normalize --kernel " + data("kernel_B.fits.gz");
  expect_afws_result(words, "hsc_afw_B.fits.gz");
  expect_afws_result(words + " --chebyshev-range 100,299,100,299", "hsc_afw_B.fits.gz");
  EXPECT_THAT(run("convolve -o out.fits " + words).errors, HasSubstr("has no SPATIAL card"));
  const io::fits::Header cards = read("out.fits").cards.image;
  EXPECT_EQ(cards.text("CTYPE1"), "RA---TAN-SIP");
  EXPECT_EQ(cards.number("CRPIX1"), 866.842697735752);
}

TEST_F(ConvolveCommand, AKernelWithoutFluxWorksOnlyUnnormalised) {
  folder.write("ramp.fits", test::primary_image<float>(5, {0, 1, 4, 9, 16}));
  folder.write("k.fits", test::primary_image<float>(3, {1, 0, -1}));
  expect_failure("convolve ramp.fits --kernel k.fits -o out.fits", 1, "sum");
  const Json item =
      report("convolve ramp.fits --kernel k.fits -o out.fits --no-normalize --gain 1")["items"][0];
  EXPECT_EQ(item["variance_from"], "gain");
  EXPECT_THAT(elements(read("out.fits").image), ElementsAre(IsNan(), -4, -8, -12, IsNan()));
}

TEST_F(ConvolveCommand, BatchesCompressPlotAndResume) {
  write_pair();
  folder.write("cut.fits", folder.read("science.fits").substr(0, 9000));
  const std::string words = "convolve . --alard-lupton 1:2 -o . --compress tiles --plot --resume";
  const Json first = report(words, 1);
  EXPECT_THAT(first["items"][0]["error"].get<std::string>(), HasSubstr("truncated"));
  EXPECT_EQ(first["options"]["alard_lupton"], "1:2");
  EXPECT_EQ(first["options"]["kernel_size"], nullptr);
  EXPECT_EQ(first["options"]["gaussians"], nullptr);
  EXPECT_FALSE(io::fits::File(folder / "science.conv.fits.fz").image().tile.empty());
  EXPECT_GT(io::read_image(folder / "template.conv.png").columns(), 600);
  const Json again = report(words, 1)["items"];
  ASSERT_EQ(again.size(), 3);
  EXPECT_EQ(again[1]["status"], "skipped");
}

TEST_F(ConvolveCommand, ResumeTellsASigmaFileFromAVarianceFile) {
  folder.write("a.fits", test::primary_image<float>(1, {3}));
  for (const auto& [flag, variance] : {std::pair{"--sigma", 9}, {"--variance", 3}}) {
    report(fmt::format("convolve a.fits --kernel a.fits -o out.fits --resume {} a.fits", flag));
    EXPECT_THAT(elements(read("out.fits").variance), ElementsAre(FloatEq(variance)));
  }
}

TEST_F(ConvolveCommand, RefusesWrongCalls) {
  folder.write("a.fits", test::primary_image<float>(1, {3}));
  const std::string start = "convolve a.fits -o out.fits ";
  expect_failure(start, 2, "name one kernel");
  expect_failure(start + "--gaussians 2 --kernel a.fits", 2, "name one kernel");
  expect_failure(start + "--gaussians 2,3 --coefficients 1,2,3", 2, "each of the 2 bases");
  expect_failure(start + "--gaussians 2 --kernel-size 2.5", 2, "a whole number");
  expect_failure(start + "--gaussians 2 --gain 2 --sigma a.fits", 2, "both give the noise");
  expect_failure(start + "--gaussians 2 --add-background", 2, "that subtract wrote");
  expect_failure(start + "b.fits --gaussians 2", 2, "must be a folder");
  expect_failure("convolve b.fits --kernel a.fits -o a.fits", 2, "would replace the input");
  EXPECT_THAT(folder.list(), ElementsAre("a.fits", "step.pgm"));
}

TEST_F(SubtractCommand, TheSavedModelReproducesTheDifference) {
  const scenes::StarField field = write_pair();
  report("subtract science.fits template.fits -o diff.fits.gz --no-decorrelate --matched");
  report(
      "convolve template.fits --kernel diff.fits.gz --no-normalize --add-background -o again.fits");
  const io::Exposure difference = read("diff.fits.gz");
  const io::Exposure again = read("again.fits");
  const Array matched = read("diff.matched.fits.gz").image;
  for (int y = 20; y < 500; ++y) {
    for (int x = 20; x < 580; ++x) {
      const auto at = [=](const View& plane) { return plane.at<float>(y, x); };
      const float rounding = 1e-6 * at(field.science.image);
      ASSERT_NEAR(at(difference.image), at(field.science.image) - at(again.image), rounding);
      ASSERT_NEAR(at(matched), at(again.image), rounding);
      ASSERT_NEAR(at(difference.variance), at(field.science.variance) + at(again.variance),
                  rounding);
    }
  }
  EXPECT_EQ(difference.cards.primary.text("CONVOLVD"), "TEMPLATE");
  EXPECT_NEAR(*difference.cards.primary.number("FLUXRAT"), 0.8, 0.01);
}

TEST_F(SubtractCommand, ConvolvesASharperScienceFrameAndKeepsItsUnits) {
  write_pair();
  const ProcessResult result = run("subtract template.fits science.fits -o diff.fits --plot");
  EXPECT_THAT(result.errors, HasSubstr("flux ratio 1.2"));
  const io::Exposure difference = read("diff.fits");
  EXPECT_EQ(difference.cards.image.text("CONVOLVD"), "SCIENCE");
  EXPECT_NEAR(*difference.cards.image.number("FLUXRAT"), 1.25, 0.02);
  EXPECT_NEAR(scatter(difference), 1, 0.03);
  EXPECT_EQ(io::read_image(folder / "diff.png").channels(), 3);
}

TEST_F(SubtractCommand, NeedsNoVarianceOnFramesWithoutSkyAndFlagsBlanks) {
  const scenes::StarField field = write_pair();
  for (float& value : field.science.image.span<float>()) value -= 310;
  for (float& value : field.reference.image.span<float>()) value -= 100;
  field.reference.image.at<float>(5, 150) = NAN;
  write("science.fits.fz", {field.science.image});
  write("template.fits.gz", {field.reference.image});
  report(
      "subtract science.fits.fz template.fits.gz -o diff.fits --gain 1 --template-gain 1 "
      "--no-decorrelate");
  const io::Exposure difference = read("diff.fits");
  EXPECT_NEAR(scatter(difference), 1, 0.03);
  const std::vector<bool> no_data = plane(difference, "NO_DATA");
  for (std::size_t at = 0; const float value : difference.image.span<float>()) {
    ASSERT_TRUE(no_data[at++] || std::isfinite(value));
  }
}

TEST_F(SubtractCommand, UsesTheMarginOfALargerTemplate) {
  const scenes::StarField field = write_pair();
  const Context context(Device::cpu(1));
  const auto cut = [&](const View& whole) {
    return context.copy_to_host(whole.slice(0, 25, 495).slice(1, 30, 570));
  };
  write("cut.fits", {cut(field.science.image), cut(field.science.variance), {}, 30, 25});
  report("subtract cut.fits template.fits -o diff.fits --no-decorrelate");
  const io::Exposure difference = read("diff.fits");
  EXPECT_THAT(std::pair(difference.x0, difference.y0), Pair(30, 25));
  EXPECT_THAT(plane(difference, "NO_DATA"), Each(false));
  EXPECT_NEAR(scatter(difference), 1, 0.03);
}

TEST_F(SubtractCommand, OneTemplateServesAFolderAndABadFrameFailsAlone) {
  write_pair();
  folder.write("blank.fits", test::primary_image(600, std::vector<float>(600 * 520)));
  folder.write("small.fits", test::primary_image(50, std::vector<float>(50 * 50)));
  folder.write("twin.fits", folder.read("science.fits"));
  const Json items = report("subtract . template.fits -o out --threads 3", 1)["items"];
  ASSERT_EQ(items.size(), 4);
  EXPECT_THAT(items[0]["error"].get<std::string>(), HasSubstr("stamp"));
  EXPECT_THAT(items[2]["error"].get<std::string>(), HasSubstr("nothing says how"));
  EXPECT_THAT(folder.list("out"), ElementsAre("science.diff.fits", "twin.diff.fits"));
  report("subtract science.fits template.fits -o alone.fits --threads 1");
  EXPECT_TRUE(folder.read("out/twin.diff.fits") == folder.read("alone.fits"));
  expect_failure("subtract science.fits lost.fits -o none.fits", 1, "lost.fits: cannot read");
  expect_failure("subtract science.fits -o none.fits", 2, "and then the template");
}

TEST_F(SubtractCommand, FitsOnListedStamps) {
  const scenes::StarField field = write_pair();
  std::string list = "x,y\n";
  std::vector<double> listed;
  for (const auto& [x, y, flux] : field.stars) {
    if (flux < 2000 || x < 40 || x > 300 || y < 40 || y > 480) continue;
    list += fmt::format("{},{}\n", x, y);
    listed.push_back(std::round(x));
  }
  folder.write("stars.csv", list);
  report("subtract science.fits template.fits -o diff.fits --stamps stars.csv --kernel-degree 0");
  const io::fits::File file(folder / "diff.fits");
  EXPECT_THAT(file.read_numbers(*file.find("STAMPS"), "X"),
              AllOf(Not(IsEmpty()), IsSubsetOf(listed)));
  EXPECT_EQ(file.find("COEFF")->width(), 1);
}

// The limits are lsst/ip_diffim's scores, plus 1%.
TEST_F(SubtractCommand, DoesAsWellAsIpDiffimOnTheDecamPair) {
  CALOTYPE_REQUIRE_TEST_DATA();
  EXPECT_THAT(score(data("decam_science.fits.gz"), data("decam_template.fits.gz"), 300),
              Pair(Lt(1.01 * 34.87), Lt(1.01 * 80.4)));
  const io::Exposure difference = read("diff.fits");
  EXPECT_NEAR(*difference.cards.image.number("FLUXRAT"), 1.016, 0.01);
  EXPECT_NEAR(scatter(difference), 1, 0.06);
}

TEST_F(SubtractCommand, DoesAsWellAsIpDiffimOnTheTorosPair) {
  CALOTYPE_REQUIRE_TEST_DATA();
  EXPECT_THAT(score(data("toros_science.fits.fz"), data("toros_template.fits.fz"), 1000),
              Pair(Lt(1.01 * 93.09), Lt(1.01 * 483)));
  const io::Exposure difference = read("diff.fits");
  EXPECT_NEAR(*difference.cards.image.number("FLUXRAT"), 1.002, 0.01);
  EXPECT_THAT(plane(difference, "SAT"), Contains(true));
}

}  // namespace
}  // namespace calotype
