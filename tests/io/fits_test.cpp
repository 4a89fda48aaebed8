#include <fitsio.h>
#include <gmock/gmock.h>

#include <cmath>
#include <cstring>
#include <random>

#include "host/io/fits/file.hpp"
#include "host/io/fits/writer.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/fits_files.hpp"
#include "tests/support/scratch_folder.hpp"

namespace calotype::io::fits {
namespace {

using namespace ::testing;
using namespace test;

constexpr auto invalid = Error::Kind::invalid_input;

class Fits : public Test {
 protected:
  Array read(const std::string& bytes) { return read_file(folder.write("in.fits", bytes)); }
  Array read_file(const std::string& path) {
    const File file(path);
    return file.read_plane(file.image(), 0, threads);
  }

  std::string write(const std::string& name, const View& image, const Header& cards = {}) {
    OutputSet files;
    Writer writer(files.add(folder / name), compression_for(name), threads);
    writer.add_image(cards, image);
    writer.finish();
    files.commit();
    return folder / name;
  }

  /// As fpack would write it. `settings` is CFITSIO's text for the algorithm and the tiles.
  template <class T>
  std::string pack(const std::string& settings, int bitpix, int type, std::vector<T> values,
                   T blank) {
    const std::string path = folder / "packed.fits.fz";
    std::array<long, 2> axes{100, std::ssize(values) / 100};
    fitsfile* file = nullptr;
    int status = 0;
    fits_create_file(&file, fmt::format("!{}[compress {}]", path, settings).c_str(), &status);
    fits_create_img(file, bitpix, 2, axes.data(), &status);
    fits_write_imgnull(file, type, 1, std::ssize(values), values.data(),
                       bitpix < 0 ? &blank : nullptr, &status);
    fits_close_file(file, &status);
    EXPECT_EQ(status, 0) << settings;
    return path;
  }

  void expect_refusal(const std::string& bytes, const std::string& cause) {
    EXPECT_THAT([&] { read(bytes); },
                AllOf(fails_with(invalid, cause), fails_with(invalid, "in.fits: ")));
  }

  static Array noise(DType type, const Dims& shape) {
    Array array(type, shape);
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
    std::generate_n(static_cast<std::uint8_t*>(array.data()), array.bytes(), random);
    return array;
  }

  /// Rows of 100 random counts, in runs of two, without which PLIO overruns its writer's buffer.
  static std::vector<std::uint16_t> steps(std::size_t rows) {
    std::vector<std::uint16_t> counts;
    std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed)
    while (counts.size() < 100 * rows) counts.insert(counts.end(), 2, 32700 + random() % 200);
    return counts;
  }

  ScratchFolder folder;
  ThreadPool threads{3};
};

TEST(FitsHeader, ParsesValuesAndSurvivesMalformedCards) {
  Header header;
  for (const char* card :
       {"OBJECT  = 'M31 / it''s   ' / a name", "EXPTIME =              1.5D+02 / seconds",
        "GAIN    = '2.5'", "INSTRUME= 'no closing quote", "HIERARCH MP_DETECTED_NEGATIVE = 6",
        "AIRMASS = 1.2.3", "COMMENT   GAIN = 9", "BAD\tKEY = \xe9"}) {
    header.add_card(card);
  }
  EXPECT_EQ(header.text("OBJECT"), "M31 / it's");
  EXPECT_EQ(header.integer("EXPTIME"), 150);
  EXPECT_EQ(header.number("GAIN"), 2.5);
  EXPECT_EQ(header.integer("MP_DETECTED_NEGATIVE"), 6);
  EXPECT_FALSE(header.text("INSTRUME"));
  EXPECT_FALSE(header.number("AIRMASS"));
  EXPECT_THAT(header.bytes(),
              AllOf(HasSubstr("INSTRUME= 'no closing quote"), HasSubstr("BAD?KEY = ?")));
}

TEST(FitsHeader, KeepsTextAsTextAndNumbersExact) {
  Header header;
  header.set("NOTE", "a' / b\nEND");
  header.set("THIRD", 1e-20 / 3);
  header.set("MP_A_LONG_NAME", 3);
  header.add_history(std::string(72, 'x') + "= 5");
  EXPECT_EQ(header.text("NOTE"), "a' / b?END");
  EXPECT_EQ(header.number("THIRD"), 1e-20 / 3);
  EXPECT_THAT(header.keywords(),
              ElementsAre("NOTE", "THIRD", "MP_A_LONG_NAME", "HISTORY", "HISTORY"));
  EXPECT_THAT([&] { header.set("NOTE", std::string(69, 'x')); }, fails_with(invalid, "do not fit"));
}

TEST(FitsHeader, DropsStaleCardsWithTheirContinuations) {
  Header header;
  for (const char* card : {"NAXIS1  = 4", "CHECKSUM= 'x'", "EXTNAME = 'a&'", "CONTINUE  'b'",
                           "OBJECT  = 'c&'", "CONTINUE  'd'", "ZD      = 30.", "ZTILE1  = 4"}) {
    header.add_card(card);
  }
  EXPECT_THAT(descriptive_cards(header).keywords(), ElementsAre("OBJECT", "CONTINUE", "ZD"));
}

TEST_F(Fits, AppliesScaleZeroAndBlank) {
  const std::vector<std::int16_t> samples{-32768, -1, 0, 32767};
  EXPECT_EQ(elements<std::int16_t>(read(primary_image(2, samples))), samples);
  EXPECT_THAT(elements<std::uint16_t>(read(primary_image(2, samples, "BZERO=32768.0"))),
              ElementsAre(0, 32767, 32768, 65535));
  EXPECT_THAT(elements(read(primary_image(2, samples, "BSCALE=0.5|BZERO=10|BLANK=-32768"))),
              ElementsAre(IsNan(), 9.5, 10, 16393.5));
  EXPECT_THAT(elements<double>(read(primary_image<int>(1, {16777217}, "BZERO=2"))),
              ElementsAre(16777219));
  EXPECT_THAT(elements(read(primary_image<float>(1, {3}, "BSCALE=2"))), ElementsAre(6));
}

TEST_F(Fits, EveryTypeComesBackBitForBitUnderEveryCompression) {
  for (int index = 0; index <= static_cast<int>(DType::f64); ++index) {
    const auto type = static_cast<DType>(index);
    // Floats span several of the reader's and the writer's pieces, and hold NaNs and denormals.
    const Array image = noise(type, {type == DType::f32 ? 2100 : 70, 301});
    for (const char* name : {"a.fits", "a.fits.gz", "a.fits.fz"}) {
      const Array back = read_file(write(name, image));
      ASSERT_EQ(back.type(), type) << name;
      ASSERT_EQ(back.shape(), image.shape());
      EXPECT_EQ(std::memcmp(back.data(), image.data(), image.bytes()), 0) << name << name_of(type);
    }
  }
}

TEST_F(Fits, WritesTheBytesOfTheStandard) {
  const std::vector<std::uint16_t> values{0, 1, 65535};
  write("a.fits", View(values.data(), {1, 3}));
  EXPECT_EQ(folder.read("a.fits"), primary_image<std::int16_t>(3, {-32768, -32767, 32767},
                                                               "EXTEND=T|BSCALE=1|BZERO=32768"));
}

TEST_F(Fits, ReadsCubesPlaneByPlane) {
  const Array cube = noise(DType::i32, {2, 3, 5, 7});
  for (const char* name : {"cube.fits", "cube.fits.fz"}) {
    const File file(write(name, cube));
    ASSERT_EQ(file.image().planes(), 6);
    const Array plane = file.read_plane(file.image(), 4, threads);
    EXPECT_THAT(elements<int>(plane), ElementsAreArray(cube.span<int>().subspan(4 * 35, 35)));
  }
}

TEST_F(Fits, ReadsEveryTileCompression) {
  const std::vector<std::uint16_t> counts = steps(150);
  for (const char* settings : {"R", "R 30,70", "G", "H 100,16", "P"}) {
    const std::string path = pack<std::uint16_t>(settings, USHORT_IMG, TUSHORT, counts, 0);
    EXPECT_EQ(elements<std::uint16_t>(read_file(path)), counts) << settings;
  }

  std::vector<float> values(counts.begin(), counts.end());
  values[777] = -1;
  const Array back = read_file(pack<float>("R; q 16", FLOAT_IMG, TFLOAT, values, -1));
  values[777] = NAN;
  EXPECT_THAT(elements(back), Pointwise(NanSensitiveFloatNear(5), values));
}

TEST_F(Fits, TablesComeBack) {
  OutputSet files;
  Writer writer(files.add(folder / "table.fits"), Compression::none, threads);
  writer.add_table({}, std::array{Column{"N", std::vector{1, -2}},
                                  Column{"WORD", std::vector<std::string>{"a", "longer"}},
                                  Column{"X", std::vector{0.1, 1e300}}});
  files.commit();
  const File file(folder / "table.fits");
  const Hdu& table = file.hdus().at(1);
  EXPECT_THAT(file.read_numbers(table, "n"), ElementsAre(1, -2));
  EXPECT_THAT(file.read_texts(table, "WORD"), ElementsAre("a", "longer"));
  EXPECT_THAT(file.read_numbers(table, "X"), ElementsAre(0.1, 1e300));
  EXPECT_THAT([&] { file.read_numbers(table, "Y"); }, fails_with(invalid, "the column Y"));
  EXPECT_THAT([&] { file.image(); }, fails_with(invalid, "no HDU holds an image"));
}

TEST_F(Fits, FindsAnImageByPlaceOrName) {
  const File file(folder.write("a.fits", empty_primary() + image_extension<float>(1, {1}) +
                                             image_extension<float>(1, {2}, "EXTNAME='N6'")));
  EXPECT_EQ(file.image().index, 1);
  EXPECT_EQ(file.image("2").index, 2);
  EXPECT_EQ(file.image("n6").index, 2);
  EXPECT_THAT([&] { file.image("0"); }, fails_with(invalid, "those with one are 1, 2 (N6)"));
}

TEST_F(Fits, ANameIsOnlyAName) {
  const Array image = noise(DType::i16, {3, 3});
  EXPECT_EQ(elements<std::int16_t>(read_file(write("!a(b)[1]+2.fz", image))),
            elements<std::int16_t>(image));
  write("b.fits.gz", image);
  EXPECT_THAT([&] { read_file(folder / "b.fits"); }, fails_with(Error::Kind::io, "No such file"));
}

TEST_F(Fits, ToleratesMissingAndSurplusPadding) {
  const std::string whole = primary_image<float>(2, {1, 2});
  EXPECT_THAT(elements(read(whole.substr(0, 2888))), ElementsAre(1, 2));
  EXPECT_THAT(elements(read(whole + std::string(4000, '\0'))), ElementsAre(1, 2));
}

TEST_F(Fits, RefusesDamageAndImpossibleClaims) {
  const std::string start = "SIMPLE=T|BITPIX=16|NAXIS=2|";
  const std::string whole = primary_image(100, std::vector<float>(10'000));
  expect_refusal("P5 1 1 255 x", "not a FITS file");
  expect_refusal(whole.substr(0, 1000), "header of HDU 0 has no end");
  expect_refusal(whole.substr(0, 20'000), "truncated");
  expect_refusal(whole + "XTENS", "header of HDU 1 has no end");
  expect_refusal(whole + std::string(2880, 'x'), "what follows HDU 0");
  expect_refusal(raw_hdu(start + "NAXIS1=65537|NAXIS2=1"), "a side must be from 1 to 65536");
  expect_refusal(raw_hdu(start + "NAXIS1=65536|NAXIS2=65536"), "claims 8589934592 bytes");
  expect_refusal(raw_hdu(start + "NAXIS1=-4|NAXIS2=1"), "NAXIS1");
  expect_refusal(raw_hdu("SIMPLE=T|BITPIX=12|NAXIS=0"), "BITPIX");
  expect_refusal(primary_image<float>(1, {1}, "BZERO='x'"), "BZERO is not a number");

  write("a.fits.gz", noise(DType::f32, {50, 50}));
  expect_refusal(folder.read("a.fits.gz").substr(0, 5000), "gzip file is truncated");
}

TEST_F(Fits, RefusesDamagedTiles) {
  write("a.fz", noise(DType::f32, {50, 50}));
  const std::string whole = folder.read("a.fz");
  const auto with = [&](const std::string& keyword, int value) {
    return std::string(whole).replace(whole.find(keyword) + 10, 20, fmt::format("{:20}", value));
  };
  expect_refusal(with("ZTILE2 ", 0), "ZTILE2 is 0");
  expect_refusal(with("ZNAXIS2", 60'000), "cannot hold");
  expect_refusal(std::string(whole).replace(9000, 40, 40, 'x'), "cannot read the tiles");
}

TEST_F(Fits, RefusesATileThatEndsEarly) {
  for (const char* settings : {"R", "G", "P"}) {
    pack<std::uint16_t>(settings, USHORT_IMG, TUSHORT, steps(16), 0);
    // The table starts with the length of the first tile.
    expect_refusal(folder.read("packed.fits.fz").replace(5760, 4, big_endian<int>({20})),
                   "cannot read the tiles");
  }
}

}  // namespace
}  // namespace calotype::io::fits
