#include "host/io/image.hpp"

#include <strings.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "host/io/decoders/decoders.hpp"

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
  const auto [pixels, full_scale] = decode(path);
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

bool has_image_extension(const std::filesystem::path& path) {
  constexpr std::array known{".png", ".jpg", ".jpeg", ".tif", ".tiff",
                             ".bmp", ".pgm", ".ppm",  ".pnm", ".npy"};
  return std::ranges::any_of(known, [extension = path.extension()](const char* candidate) {
    return strcasecmp(extension.c_str(), candidate) == 0;
  });
}

}  // namespace calotype::io
