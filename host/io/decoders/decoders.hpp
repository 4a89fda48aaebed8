// One function for each image format; each starts at the beginning of the file.
//
// PNG, JPEG and TIFF go straight to the libraries that OpenCV bundles. Through cv::imread they
// would print their complaints instead of returning them, pass a truncated JPEG, and allocate
// whatever a header asks for.
#pragma once

#include <cstdint>
#include <optional>

#include "calotype/array.hpp"

#include "host/io/input_file.hpp"

namespace calotype::io {

struct Decoded {
  Array pixels;
  /// The value that stands for white, if the file states one.
  std::optional<double> full_scale = {};
  bool is_lossy = false;
};

Decoded decode_bmp(const InputFile& file);
Decoded decode_jpeg(const InputFile& file);
Decoded decode_npy(const InputFile& file);
Decoded decode_png(const InputFile& file);
Decoded decode_pnm(const InputFile& file);
Decoded decode_tiff(const InputFile& file);

/// One channel has no axis of its own.
inline Dims image_shape(std::int64_t width, std::int64_t height, std::int64_t channels) {
  return channels == 1 ? Dims{height, width} : Dims{height, width, channels};
}

}  // namespace calotype::io
