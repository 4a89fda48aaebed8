#include "host/io/lines/segment_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/io/paths.hpp"
#include "host/io/table_columns.hpp"

namespace calotype::io {
namespace {

constexpr std::size_t most_segments = 65535;

bool holds_a_number(const Cells& cells) {
  return std::ranges::any_of(
      cells, [](const std::string& cell) { return parse_number<double>(cell).has_value(); });
}

std::vector<double> read_coordinates(const std::filesystem::path& path) {
  constexpr std::string_view no_segment =
      "is not x1 y1 x2 y2 with decimal points, nor a header row with those names";
  TableRows rows(path);
  TableColumns columns(rows, {{"x1", "y1", "x2", "y2"}, {"x0", "y0", "x1", "y1"}});
  std::vector<double> coordinates;
  std::string_view title;
  while (const auto row = rows.next()) {
    if (columns.skips(*row)) continue;
    if (coordinates.empty() && !columns.has_header() && !holds_a_number(row->cells)) {
      columns.note_title(*row);
      title = row->text;
      continue;
    }
    const auto ends = columns.numbers_in(*row);
    if (!ends) rows.refuse(row->text, no_segment);
    if (coordinates.size() == 4 * most_segments)
      rows.refuse(row->text, "is past the limit of 65535 segments");
    std::ranges::transform(*ends, std::back_inserter(coordinates),
                           [](double end) { return std::isfinite(end) ? end : std::nan(""); });
  }
  columns.finish();
  // A title alone must not hide a file of something else.
  if (coordinates.empty() && !columns.has_header() && !title.empty())
    rows.refuse(title, no_segment);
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
