// A table with a row for each point, as CSV, NumPy or VTK. docs/file-formats.md describes each.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "calotype/dic.hpp"

#include "host/io/output_files.hpp"
#include "runtime/thread_pool.hpp"

namespace calotype::io {

/// Numbers, or codes that text spells as words. It points into a result on the host.
struct PointColumn {
  std::string_view name;
  std::int64_t stride = 0;
  const float* numbers = nullptr;
  int decimals = 0;
  double factor = 1;
  const std::uint8_t* codes = nullptr;
  std::vector<std::string> words = {};

  double number(std::int64_t row) const { return factor * numbers[row * stride]; }
  std::uint8_t code(std::int64_t row) const { return codes[row * stride]; }
};

struct PointTable {
  std::string title;
  std::int64_t rows = 0;
  /// x and y come first. The third is NaN where a point is not valid.
  std::vector<PointColumn> columns;
  std::optional<DicGrid> grid;
  /// The points' motion, and its scale, for a mesh.
  std::span<const DicPoint> motion;
  std::optional<double> mm_per_pixel;
};

struct TableFormat {
  std::string_view name;  ///< Also the extension.
  void (*write)(OutputFile& file, const PointTable& table, ThreadPool& threads);
};

inline constexpr std::string_view table_format_names = "csv, npy or vtk";

/// Each once. Throws Error::Kind::invalid_option for an unknown name.
std::vector<TableFormat> table_formats(std::span<const std::string> names);

}  // namespace calotype::io
