#include "host/io/lines/image_size.hpp"

#include <optional>

#include "host/io/image.hpp"
#include "host/io/input_file.hpp"

namespace calotype::io {
namespace {

std::int64_t big_endian_at(const InputFile& file, std::int64_t position, int bytes) {
  std::array<std::uint8_t, 4> stored{};
  file.read_at(position, stored.data(), bytes);
  std::int64_t value = 0;
  for (int index = 0; index < bytes; ++index) value = value << 8 | stored[index];
  return value;
}

/// Steps from marker to marker, up to a baseline, extended or progressive frame header.
std::optional<ImageSize> jpeg_size(const InputFile& file) {
  for (std::int64_t at = 2;; at += 2 + big_endian_at(file, at + 2, 2)) {
    const std::int64_t marker = big_endian_at(file, at, 2);
    if (marker < 0xffc0 || marker == 0xffda || marker == 0xffff) return {};
    if (marker <= 0xffc2) {
      return ImageSize{big_endian_at(file, at + 7, 2), big_endian_at(file, at + 5, 2)};
    }
  }
}

std::optional<ImageSize> size_in_header(const InputFile& file) {
  const std::string start = file.peek(16);
  if (start.starts_with("\xff\xd8")) return jpeg_size(file);
  if (!start.starts_with("\x89PNG") || !start.ends_with("IHDR")) return {};
  return ImageSize{big_endian_at(file, 16, 4), big_endian_at(file, 20, 4)};
}

}  // namespace

ImageSize read_image_size(const std::filesystem::path& path) {
  const InputFile file(path);
  if (const auto size = size_in_header(file)) {
    file.check_claim(size->width, size->height, 0);
    return *size;
  }
  const Array image = read_image(path);
  return {image.columns(), image.rows()};
}

}  // namespace calotype::io
