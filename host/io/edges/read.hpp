// Lists of edgels that were found earlier.
#pragma once

#include <cstdint>
#include <filesystem>

#include "calotype/array.hpp"

namespace calotype::io {

struct EdgelList {
  Array edgels;  ///< n x 4, in the file's order, with theta brought into -pi to pi.
  std::int64_t width = 0;
  std::int64_t height = 0;
};

/// Whether the name ends in .edg or .cem, with or without .gz.
bool has_edgel_list_extension(const std::filesystem::path& path);

/// The edgels of an .edg or a .cem file, as f32 or f64.
EdgelList read_edgel_list(const std::filesystem::path& path, DType type);

/// The lines "x y theta strength" of the original detector, as n x 4.
Array read_toed_edgels(const std::filesystem::path& path, DType type);

}  // namespace calotype::io
