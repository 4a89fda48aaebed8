// Multi-page TIFF files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "calotype/array.hpp"

namespace calotype::io {

/// Where each page lies, without thumbnails and masks. None for a TIFF of one image, or another
/// kind of file. If the file breaks off, the last entry is a page that cannot be read.
std::vector<std::uint64_t> list_pages(const std::filesystem::path& path);

/// One of those pages, as read_image would give it.
Array read_page(const std::filesystem::path& path, std::uint64_t offset);

}  // namespace calotype::io
