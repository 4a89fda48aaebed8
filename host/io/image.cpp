#include "host/io/image.hpp"

#include <array>
#include <cmath>
#include <string_view>

#include "host/io/decoders/decoders.hpp"
#include "host/io/paths.hpp"

namespace calotype::io {
namespace {

struct Format {
  std::string_view signature;
  Decoded (*decode)(const InputFile&);
};

constexpr auto formats = std::to_array<Format>({{"\x89PNG", decode_png},
                                                {"\xff\xd8", decode_jpeg},
                                                {"II", decode_tiff},
                                                {"MM", decode_tiff},
                                                {"BM", decode_bmp},
                                                {"P2", decode_pnm},
                                                {"P3", decode_pnm},
                                                {"P5", decode_pnm},
                                                {"P6", decode_pnm},
                                                {"\x93NUMPY", decode_npy}});

Decoded decode(const std::filesystem::path& path) {
  const InputFile file(path);
  const std::string start = file.peek(8);
  for (const Format& format : formats) {
    if (start.starts_with(format.signature)) return format.decode(file);
  }
  file.refuse("this is not a PNG, JPEG, TIFF, BMP, PGM, PPM or NumPy file");
}

}  // namespace

Array read_image(const std::filesystem::path& path) { return decode(path).pixels; }

Array read_probability_map(const std::filesystem::path& path) {
  const auto [pixels, full_scale, is_lossy] = decode(path);
  if (!full_scale) return pixels;
  Array map(DType::f32, {pixels.rows(), pixels.columns(), pixels.channels()});
  visit(pixels.type(), [&, &stored = pixels, scale = *full_scale]<class T>(T) {
    auto* value = map.pointer<float>();
    for (std::int64_t y = 0; y < stored.rows(); ++y) {
      const T* row = &stored.at<T>(y);
      for (std::int64_t x = 0; x < stored.columns(); ++x) {
        for (int c = 0; c < stored.channels(); ++c)
          *value++ = row[x * stored.strides()[1] + c * stored.strides()[2]] / scale;
      }
    }
  });
  return map;
}

Array read_mask(const std::filesystem::path& path) {
  const Decoded decoded = decode(path);
  const Array& image = decoded.pixels;
  // JPEG rings beside every edge, and its colours bleed.
  const double black = decoded.is_lossy ? 100 : 0;
  const int colours = image.channels() >= 3 ? 3 : 1;
  const bool has_alpha = image.channels() > colours;
  const std::int64_t next_pixel = image.strides()[1];
  const std::int64_t next_channel = image.rank() > 2 ? image.strides()[2] : 0;
  Array mask(DType::u8, {image.rows(), image.columns()});
  visit(image.type(), [&]<class T>(T) {
    for (std::int64_t y = 0; y < image.rows(); ++y) {
      const T* pixel = &image.at<T>(y);
      for (std::uint8_t& kept : std::span(&mask.at<std::uint8_t>(y), image.columns())) {
        bool lit = false;
        for (int colour = 0; colour < colours; ++colour) {
          lit = lit || std::abs(static_cast<double>(pixel[colour * next_channel])) > black;
        }
        kept = int{lit && (!has_alpha || pixel[colours * next_channel] > 0)};
        pixel += next_pixel;
      }
    }
  });
  return mask;
}

bool has_image_extension(const std::filesystem::path& path) {
  return has_extension(
      path, {".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".pgm", ".ppm", ".pnm", ".npy"});
}

}  // namespace calotype::io
