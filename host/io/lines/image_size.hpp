#pragma once

#include <cstdint>
#include <filesystem>

namespace calotype::io {

struct ImageSize {
  std::int64_t width = 0;
  std::int64_t height = 0;
};

/// From the header of a JPEG or a PNG; other formats are decoded.
ImageSize read_image_size(const std::filesystem::path& path);

}  // namespace calotype::io
