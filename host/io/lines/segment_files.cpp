#include "host/io/lines/segment_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/io/paths.hpp"
#include "host/io/table_text.hpp"

namespace calotype::io {
namespace {

using Columns = std::array<std::size_t, 4>;

constexpr std::size_t most_segments = 65535;

std::optional<Columns> columns_named_in(const Cells& cells) {
  using Names = std::array<const char*, 4>;
  for (const Names& names : {Names{"x1", "y1", "x2", "y2"}, Names{"x0", "y0", "x1", "y1"}}) {
    Columns columns{};
    for (std::size_t at = 0; at < 4; ++at) {
      columns[at] = std::ranges::find(cells, names[at]) - cells.begin();
    }
    if (std::ranges::max(columns) < cells.size()) return columns;
  }
  return {};
}

bool holds_a_number(const Cells& cells) {
  return std::ranges::any_of(
      cells, [](const std::string& cell) { return parse_number<double>(cell).has_value(); });
}

std::optional<std::array<double, 4>> ends_in(const Cells& cells, const Columns& columns) {
  std::array<double, 4> ends{};
  for (std::size_t at = 0; at < 4; ++at) {
    if (columns[at] >= cells.size()) return {};
    const std::optional<double> number = parse_number<double>(cells[columns[at]]);
    if (!number) return {};
    ends[at] = std::isfinite(*number) ? *number : std::nan("");
  }
  return ends;
}

std::vector<double> read_coordinates(const std::filesystem::path& path) {
  TableRows rows(path);
  std::vector<double> coordinates;
  std::optional<Columns> named;
  // Text above the first segment, which must not hide a file of something else.
  std::string_view unknown_header;
  constexpr std::string_view no_segment =
      "is not x1 y1 x2 y2 with decimal points, nor a header row with those names";
  while (const auto next = rows.next()) {
    const auto& [row, is_comment, cells] = *next;
    if (is_comment && !coordinates.empty()) continue;
    if (const auto ends = ends_in(cells, named.value_or(Columns{0, 1, 2, 3}));
        ends && !is_comment) {
      // With more than four columns of unknown names, the first may well be an index.
      if (coordinates.empty() && !named && cells.size() > 4 &&
          cells_of(unknown_header).size() == cells.size()) {
        rows.refuse(unknown_header, no_segment);
      }
      if (coordinates.size() == 4 * most_segments)
        rows.refuse(row, "is past the limit of 65535 segments");
      coordinates.insert(coordinates.end(), ends->begin(), ends->end());
    } else if (const auto columns = columns_named_in(cells)) {
      named = columns;
    } else if (!is_comment) {
      if (named || !coordinates.empty() || holds_a_number(cells)) rows.refuse(row, no_segment);
      unknown_header = row;
    }
  }
  if (coordinates.empty() && !named && !unknown_header.empty())
    rows.refuse(unknown_header, no_segment);
  return coordinates;
}

}  // namespace

Array read_segments(const std::filesystem::path& path) {
  const auto coordinates = is_empty_file(path) ? std::vector<double>() : read_coordinates(path);
  Array ends(DType::f64, {std::ssize(coordinates) / 4, 4});
  std::ranges::copy(coordinates, ends.pointer<double>());
  return ends;
}

void write_segments(OutputFile& file, const Segments& segments) {
  std::string text = "x1,y1,x2,y2\n";
  for (std::int64_t row = 0; row < segments.size(); ++row) {
    const auto [x1, y1, x2, y2] = ends_of(segments, row);
    text += fmt::format("{:.4f},{:.4f},{:.4f},{:.4f}\n", x1, y1, x2, y2);
  }
  file.write(text);
}

std::array<double, 4> ends_of(const Segments& segments, std::int64_t row) {
  const View& ends = segments.ends;
  const auto at = [&](int column) -> double {
    return ends.type() == DType::f32 ? ends.at<float>(row, column) : ends.at<double>(row, column);
  };
  return {at(0), at(1), at(2), at(3)};
}

}  // namespace calotype::io
