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
  Array (*decode)(const InputFile&);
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

}  // namespace

Array read_image(const std::filesystem::path& path) {
  const InputFile file(path);
  const std::string start = file.peek(8);
  for (const Format& format : formats) {
    if (start.starts_with(format.signature)) return format.decode(file);
  }
  file.refuse("this is not a PNG, JPEG, TIFF, BMP, PGM, PPM or NumPy file");
}

Array read_mask(const std::filesystem::path& path) {
  const Array image = read_image(path);
  const Array mask(DType::u8, {image.rows(), image.columns()});
  const int colours = image.channels() >= 3 ? 3 : 1;
  visit(image.type(), [&]<class T>(T black) {
    auto* inside = mask.pointer<std::uint8_t>();
    for (std::int64_t y = 0; y < image.rows(); ++y) {
      const T* pixel = &image.at<T>(y);
      for (std::int64_t x = 0; x < image.columns(); ++x, ++inside) {
        *inside = 0;
        for (int colour = 0; colour < colours; ++colour) {
          *inside |= pixel[x * image.strides()[1] + colour * image.strides()[2]] != black;
        }
      }
    }
  });
  return mask;
}

bool has_image_extension(const std::filesystem::path& path) {
  constexpr std::array known{".png", ".jpg", ".jpeg", ".tif", ".tiff",
                             ".bmp", ".pgm", ".ppm",  ".pnm", ".npy"};
  return std::ranges::any_of(known, [extension = path.extension()](const char* candidate) {
    return strcasecmp(extension.c_str(), candidate) == 0;
  });
}

}  // namespace calotype::io
