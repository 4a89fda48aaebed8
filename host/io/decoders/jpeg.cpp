#include "host/io/decoders/decoders.hpp"

// clang-format off: jpeglib.h needs <cstdio> before it, and jerror.h needs jpeglib.h.
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include <array>
#include <memory>

namespace calotype::io {
namespace {

/// Each block of 8 x 8 takes at least the one bit of its mean.
constexpr double least_bits_per_pixel = 1.0 / 64;

[[noreturn]] void on_error(j_common_ptr jpeg) {
  const auto& file = *static_cast<const InputFile*>(jpeg->client_data);
  const int code = jpeg->err->msg_code;
  if (code == JWRN_JPEG_EOF) file.refuse_as_truncated();
  if (code == JERR_CONVERSION_NOTIMPL) file.refuse("a JPEG must be grey or RGB, not CMYK");
  std::array<char, JMSG_LENGTH_MAX> cause{};
  jpeg->err->format_message(jpeg, cause.data());
  file.refuse("unreadable JPEG: {}", cause.data());
}

/// After most warnings the library goes on with made-up pixels, whose borders would be edges.
void on_message(j_common_ptr jpeg, int level) {
  const int code = jpeg->err->msg_code;
  const bool harmless = code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR ||
                        code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL;
  if (level < 0 && !harmless) on_error(jpeg);
}

}  // namespace

Decoded decode_jpeg(const InputFile& file) {
  jpeg_error_mgr errors{};
  jpeg_decompress_struct jpeg{};
  jpeg.err = jpeg_std_error(&errors);
  errors.error_exit = on_error;
  errors.emit_message = on_message;
  jpeg.client_data = const_cast<InputFile*>(&file);
  jpeg_create_decompress(&jpeg);
  const std::unique_ptr<jpeg_decompress_struct, void (*)(j_decompress_ptr)> cleanup(
      &jpeg, jpeg_destroy_decompress);

  jpeg_stdio_src(&jpeg, file.stream());
  jpeg_read_header(&jpeg, TRUE);
  file.check_claim(jpeg.image_width, jpeg.image_height, least_bits_per_pixel);
  jpeg.out_color_space = jpeg.num_components == 1 ? JCS_GRAYSCALE : JCS_RGB;

  jpeg_start_decompress(&jpeg);
  const Array image(DType::u8,
                    image_shape(jpeg.output_width, jpeg.output_height, jpeg.output_components));
  while (jpeg.output_scanline < jpeg.output_height) {
    JSAMPROW row = &image.at<std::uint8_t>(jpeg.output_scanline);
    jpeg_read_scanlines(&jpeg, &row, 1);
  }
  jpeg_finish_decompress(&jpeg);
  return {.pixels = image, .is_lossy = true};
}

}  // namespace calotype::io
