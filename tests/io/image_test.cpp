#include "host/io/image.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <opencv2/imgcodecs.hpp>
#include <tiffio.h>
#include <zlib.h>

#include <cmath>

#include "calotype/interop/opencv.hpp"

#include "host/io/npy.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch_folder.hpp"

namespace calotype {
namespace {

using namespace std::string_literals;
using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::Pointwise;

/// In the order rows, columns, channels.
std::vector<double> values_of(const View& image) {
  std::vector<double> values;
  visit(image.type(), [&]<class T>(T) {
    for (std::int64_t index = 0; index < image.size(); ++index) {
      const std::int64_t pixel = index / image.channels();
      values.push_back(
          image.at<T>(pixel / image.columns(), pixel % image.columns(), index % image.channels()));
    }
  });
  return values;
}

std::string encoded(const std::string& extension, const cv::Mat& image,
                    const std::vector<int>& settings = {}) {
  std::vector<std::uint8_t> bytes;
  cv::imencode(extension, image, bytes, settings);
  return {bytes.begin(), bytes.end()};
}

cv::Mat noise(int width, int height, int type, double least = 0, double most = 256) {
  cv::Mat image(height, width, type);
  cv::RNG(7).fill(image, cv::RNG::UNIFORM, cv::Scalar::all(least), cv::Scalar::all(most));
  return image;
}

std::string big_endian(std::uint32_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16),
          static_cast<char>(value >> 8), static_cast<char>(value)};
}

/// A PNG put together by hand. Each of `rows` starts with its filter byte.
std::string png(std::uint32_t width, std::uint32_t height, char bits, char colour_type,
                const std::string& rows, const std::string& palette = "") {
  const auto bytes = [](const std::string& text) {
    return reinterpret_cast<const Bytef*>(text.data());
  };
  const auto chunk = [&](const std::string& name, const std::string& data) {
    return big_endian(data.size()) + name + data +
           big_endian(crc32(0, bytes(name + data), data.size() + 4));
  };
  std::string packed(100, '\0');
  uLongf size = packed.size();
  compress(reinterpret_cast<Bytef*>(packed.data()), &size, bytes(rows), rows.size());
  return "\x89PNG\r\n\x1a\n" +
         chunk("IHDR", big_endian(width) + big_endian(height) + bits + colour_type + "\0\0\0"s) +
         (palette.empty() ? "" : chunk("PLTE", palette)) + chunk("IDAT", packed.substr(0, size)) +
         chunk("IEND", "");
}

std::string npy(std::string_view descr, std::string_view shape, const std::string& data,
                bool fortran = false) {
  const std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}\n", descr,
                  fortran ? "True" : "False", shape);
  return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + data;
}

class ReadImage : public ::testing::Test {
 protected:
  Array read(const std::string& content) const {
    return io::read_image(folder.write("image", content));
  }

  void expect_refusal(const std::string& content, const std::string& cause) const {
    const auto attempt = [&] { read(content); };
    ::testing::internal::CaptureStderr();
    EXPECT_THAT(attempt, test::fails_with(Error::Kind::invalid_input, cause));
    EXPECT_THAT(attempt, test::fails_with(Error::Kind::invalid_input, folder / "image: "));
    EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
  }

  /// Pages of 16-bit RGB in separate planes and tiles of 16; the value is 1000 plane + 30 y + x.
  std::string planar_tiff(std::uint32_t width, std::uint32_t height, int pages = 1) const {
    TIFF* tiff = TIFFOpen((folder / "made.tif").c_str(), "wb");
    for (int page = 0; page < pages; ++page) {
      const std::pair<std::uint32_t, std::uint32_t> tags[] = {
          {TIFFTAG_IMAGEWIDTH, width},
          {TIFFTAG_IMAGELENGTH, height},
          {TIFFTAG_BITSPERSAMPLE, 16},
          {TIFFTAG_SAMPLESPERPIXEL, 3},
          {TIFFTAG_TILEWIDTH, 16},
          {TIFFTAG_TILELENGTH, 16},
          {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB},
          {TIFFTAG_PLANARCONFIG, PLANARCONFIG_SEPARATE}};
      for (const auto& [tag, value] : tags) TIFFSetField(tiff, tag, value);
      for (int tile = 0; tile < 6; ++tile) {
        std::uint16_t samples[256];
        for (int at = 0; at < 256; ++at)
          samples[at] = 1000 * (tile / 2) + 30 * (at / 16) + 16 * (tile % 2) + at % 16;
        TIFFWriteEncodedTile(tiff, tile, samples, sizeof samples);
      }
      TIFFWriteDirectory(tiff);
    }
    TIFFClose(tiff);
    return folder.read("made.tif");
  }

  test::ScratchFolder folder;
};

TEST_F(ReadImage, KeepsTheTypeAndValuesOfLosslessFormats) {
  const std::tuple<const char*, int, double, double> cases[] = {
      {".png", CV_8UC1, 0, 256},       {".png", CV_16UC1, 0, 65536},  {".png", CV_16UC3, 0, 65536},
      {".bmp", CV_8UC1, 0, 256},       {".bmp", CV_8UC3, 0, 256},     {".tif", CV_8UC3, 0, 256},
      {".tif", CV_16UC1, 0, 65536},    {".tif", CV_16SC1, -3e4, 3e4}, {".tif", CV_32SC1, -1e9, 1e9},
      {".tif", CV_32FC1, -1e-3, 1e-3}, {".tif", CV_64FC1, -1e9, 1e9}};
  for (const auto& [extension, type, least, most] : cases) {
    for (const cv::Size size : {cv::Size(1, 1), cv::Size(37, 301)}) {
      SCOPED_TRACE(fmt::format("{} of type {}, {} wide", extension, type, size.width));
      const cv::Mat truth = noise(size.width, size.height, type, least, most);
      const Array image = read(encoded(extension, truth));
      EXPECT_EQ(image.type(), from_opencv(truth).type());
      EXPECT_EQ(image.shape(), from_opencv(truth).shape());
      EXPECT_EQ(values_of(image), values_of(from_opencv(truth)));
    }
  }
}

TEST_F(ReadImage, GivesColourAsRedGreenBlue) {
  const cv::Mat orange(1, 1, CV_8UC3, cv::Scalar(10, 120, 240));
  for (const char* extension : {".png", ".bmp", ".tif", ".jpg"}) {
    EXPECT_THAT(values_of(read(encoded(extension, orange))),
                Pointwise(DoubleNear(2), {240, 120, 10}))
        << extension;
  }
}

TEST_F(ReadImage, ExpandsPalettesAndBitsAndKeepsAlpha) {
  EXPECT_THAT(values_of(read(png(2, 1, 8, 3, "\0\1\0"s, "\1\2\3\4\5\6"))),
              ElementsAre(4, 5, 6, 1, 2, 3));
  EXPECT_THAT(values_of(read(png(3, 1, 1, 0, "\0\xa0"s))), ElementsAre(255, 0, 255));
  EXPECT_THAT(values_of(read(png(1, 1, 8, 4, "\0\7\3"s))), ElementsAre(7, 3));
}

TEST_F(ReadImage, AssemblesTiledPlanarTiff) {
  const Array image = read(planar_tiff(21, 5));
  ASSERT_EQ(image.shape(), (Dims{5, 21, 3}));
  EXPECT_EQ(image.at<std::uint16_t>(1, 2, 0), 32);
  EXPECT_EQ(image.at<std::uint16_t>(4, 20, 2), 2140);
  expect_refusal(planar_tiff(21, 5, 2), "stack");
}

TEST_F(ReadImage, ReadsNetpbmWithoutRescalingOrShifting) {
  EXPECT_THAT(values_of(read("P5\n# note\n2 # more\n1\n100\n\n ")), ElementsAre(10, 32));
  EXPECT_THAT(values_of(read("P5 2 1 1023\n\3\xff\0\1"s)), ElementsAre(1023, 1));
  EXPECT_THAT(values_of(read("P5\r\n2 1\r\n255\r\nAB")), ElementsAre(65, 66));
  EXPECT_THAT(values_of(read("P2\n3 1\n4095\n7 #x\n4095\t0")), ElementsAre(7, 4095, 0));
  EXPECT_EQ(read("P6 1 1 255\nABC").shape(), (Dims{1, 1, 3}));
  expect_refusal("P2 1 1 15 16", "a pixel must be a whole number from 0 to 15");
  expect_refusal("P5 -1 1 255 x", "the width");
}

TEST_F(ReadImage, ReadsNumpyInEveryOrder) {
  EXPECT_THAT(values_of(read(npy("|u1", "2, 3", "\1\2\3\4\5\6", true))),
              ElementsAre(1, 3, 5, 2, 4, 6));
  EXPECT_THAT(values_of(read(npy(">i2", "1, 2", "\xff\xfe\1\0"s))), ElementsAre(-2, 256));
  EXPECT_THAT(values_of(read(npy("<f2", "1, 3", "\0\x38\0\xc5\1\0"s))),
              ElementsAre(0.5, -5, 0x1p-24));
  EXPECT_EQ(read(npy("|b1", "1, 1, 5", "\0\1\0\1\1"s)).shape(), (Dims{1, 5}));
  EXPECT_THAT(values_of(read(npy("|u1", "2, 1, 5", "\1\2\3\4\5\6\7\10\11\12"))),
              ElementsAre(1, 6, 2, 7, 3, 8, 4, 9, 5, 10));
  expect_refusal(npy("<c8", "1, 1", "12345678"), "'c8'");
  expect_refusal(npy("|u1", "3,", "123"), "this array is (3)");
}

TEST_F(ReadImage, ReadsBackWrittenNumpy) {
  const double values[] = {1e-300, -2, 3, 4, 5, 6};
  io::OutputSet files;
  io::write_npy(files.add(folder / "a.npy"), View(values, {3, 2}));
  files.commit();
  EXPECT_THAT(folder.read("a.npy"),
              ::testing::StartsWith(
                  "\x93NUMPY\1\0v\0{'descr': '<f8', 'fortran_order': False, 'shape': (3, 2), } "s));
  EXPECT_THAT(values_of(io::read_image(folder / "a.npy")), ::testing::ElementsAreArray(values));
}

TEST_F(ReadImage, AProbabilityMapIsScaledByItsOwnWhite) {
  const auto map = [&](const std::string& bytes) {
    return values_of(io::read_probability_map(folder.write("map", bytes)));
  };
  EXPECT_THAT(map("P2 3 1 1000 0 250 1000"), ElementsAre(0, 0.25, 1));
  const std::string header = "{'descr': '|b1', 'fortran_order': False, 'shape': (1, 2), }";
  EXPECT_THAT(map("\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + "\0\1"s),
              ElementsAre(0, 1));
}

TEST_F(ReadImage, AWhiteIsZeroTiffReadsAsItIsDisplayed) {
  std::string file = encoded(".tif", cv::Mat_<std::uint16_t>({1, 2}, {0, 1000}));
  const std::size_t photometric = file.find("\x06\x01\x03\0\x01\0\0\0\x01\0"s);
  ASSERT_NE(photometric, std::string::npos);
  file[photometric + 8] = 0;
  EXPECT_THAT(values_of(read(file)), ElementsAre(65535, 64535));
}

TEST_F(ReadImage, RefusesDamageInsideAJpegCompressedTiff) {
  std::string file = encoded(".tif", noise(64, 64, CV_8UC1),
                             {cv::IMWRITE_TIFF_COMPRESSION, cv::IMWRITE_TIFF_COMPRESSION_JPEG});
  ASSERT_EQ(read(file).rows(), 64);
  file.replace(500, 2, "\xff\xd9");
  expect_refusal(file, "damaged");
}

TEST_F(ReadImage, RefusesEveryTruncationQuietly) {
  const cv::Mat image = noise(40, 30, CV_8UC1);
  const std::string pixels(1200, 'x');
  for (const std::string& whole :
       {encoded(".png", image), encoded(".jpg", image), encoded(".bmp", image),
        encoded(".tif", image), encoded(".jpg", image, {cv::IMWRITE_JPEG_PROGRESSIVE, 1}),
        "P5 40 30 255\n" + pixels, npy("|u1", "30, 40", pixels)}) {
    SCOPED_TRACE(whole.substr(0, 4));
    ASSERT_EQ(read(whole).shape(), (Dims{30, 40}));
    for (std::size_t size = 8; size + 8 < whole.size(); size += 61)
      expect_refusal(whole.substr(0, size), "truncated");
  }
}

TEST_F(ReadImage, RefusesClaimsBeyondTheLimitOrTheFile) {
  const cv::Mat small = noise(8, 8, CV_8UC1);
  std::string jpeg = encoded(".jpg", small);
  jpeg.replace(jpeg.find("\xff\xc0") + 5, 4, big_endian(60000U << 16 | 60000U));
  std::string bmp = encoded(".bmp", small);
  bmp.replace(18, 8, "\x60\xea\0\0\x60\xea\0\0"s);
  for (const std::string& content : {png(60000, 60000, 8, 0, "x"), jpeg, bmp,
                                     "P5 60000 60000 255\nx"s, npy("<f8", "60000, 60000", "x")}) {
    expect_refusal(content, "cannot hold the 60000 x 60000 pixels");
  }
  for (const std::string& content : {png(65537, 1, 8, 0, "x"), "P5 65537 1 255\nx"s,
                                     npy("<f8", "1, 65537", "x"), planar_tiff(65537, 1)}) {
    expect_refusal(content, "claims 65537 x 1 pixels");
  }
  EXPECT_EQ(read("P5 65536 1 255\n" + std::string(65536, 'x')).columns(), 65536);
}

TEST_F(ReadImage, NamesWhatIsNotAnImage) {
  expect_refusal("", "empty");
  expect_refusal("x,y\n1,2\n", "not a PNG");
  EXPECT_THAT([&] { io::read_image(folder / "."); },
              test::fails_with(Error::Kind::invalid_input, "folder"));
  EXPECT_THAT([&] { io::read_image(folder / "gone.png"); },
              test::fails_with(Error::Kind::io, "gone.png: cannot read: No such file"));
}

TEST(Masks, AreOffWhereBlackOrTransparent) {
  const test::ScratchFolder folder;
  const std::string pixels =
      "\0"
      "\0\0\0\xff"
      "\0\0\1\xff"
      "\xff\xff\xff\0"s;
  EXPECT_THAT(values_of(io::read_mask(folder.write("a.png", png(3, 1, 8, 6, pixels)))),
              ElementsAre(0, 1, 0));

  std::string keyed = png(3, 1, 8, 0, "\0\0\7\xff"s);
  keyed.insert(33, "\0\0\0\2tRNS\0\xff\x5b\x91\x22\xb5"s);  // After the header: white is clear.
  EXPECT_THAT(values_of(io::read_mask(folder.write("k.png", keyed))), ElementsAre(0, 1, 0));

  cv::Mat corner = cv::Mat::zeros(21, 21, CV_8U);
  corner(cv::Rect(3, 5, 10, 9)) = 255;
  const auto jpeg = folder.write("b.jpg", encoded(".jpg", corner, {cv::IMWRITE_JPEG_QUALITY, 75}));
  EXPECT_EQ(values_of(io::read_mask(jpeg)),
            values_of(io::read_mask(folder.write("b.png", encoded(".png", corner)))));
}

}  // namespace
}  // namespace calotype
