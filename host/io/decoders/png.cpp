#include <png.h>

#include <bit>
#include <new>

#include "host/io/decoders/decoders.hpp"

namespace calotype::io {
namespace {

constexpr double best_deflate_ratio = 1032;

const InputFile& file_of(png_structp png) {
  return *static_cast<const InputFile*>(png_get_error_ptr(png));
}

struct Decoder {
  png_structp png = nullptr;
  png_infop info = nullptr;

  ~Decoder() { png_destroy_read_struct(&png, &info, nullptr); }
};

}  // namespace

Decoded decode_png(const InputFile& file) {
  Decoder decoder;
  auto& [png, info] = decoder;
  png = png_create_read_struct(
      PNG_LIBPNG_VER_STRING, const_cast<InputFile*>(&file),
      [](png_structp self, const char* cause) { file_of(self).refuse("damaged PNG: {}", cause); },
      [](png_structp, const char*) {});
  info = png_create_info_struct(png);
  if (info == nullptr) throw std::bad_alloc();
  png_set_read_fn(png, nullptr, [](png_structp self, png_bytep target, std::size_t bytes) {
    file_of(self).read(target, bytes);
  });
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // check_claim explains it better.
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);  // No text or profiles.

  png_read_info(png, info);
  const std::int64_t width = png_get_image_width(png, info);
  const std::int64_t height = png_get_image_height(png, info);
  const int bits = png_get_bit_depth(png, info);
  file.check_claim(width, height, bits * png_get_channels(png, info) / best_deflate_ratio);

  png_set_expand(png);  // Palettes, fewer than 8 bits, and a colour that stands for transparent.
  if (std::endian::native == std::endian::little) png_set_swap(png);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, info);

  const Array image(bits == 16 ? DType::u16 : DType::u8,
                    image_shape(width, height, png_get_channels(png, info)));
  for (int pass = 0; pass < passes; ++pass) {
    for (std::int64_t y = 0; y < height; ++y) {
      png_read_row(png, static_cast<png_bytep>(image.slice(0, y, y + 1).data()), nullptr);
    }
  }
  png_read_end(png, nullptr);
  return {image};
}

}  // namespace calotype::io
