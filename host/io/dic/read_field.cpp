#include "host/io/dic/read_field.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <vector>

#include "host/io/input_file.hpp"
#include "host/io/npy.hpp"
#include "host/io/table_text.hpp"
#include "host/io/text_input.hpp"

namespace calotype::io {
namespace {

namespace fs = std::filesystem;

constexpr auto invalid = Error::Kind::invalid_input;
constexpr std::array needed{"x", "y", "u", "v", "status"};
constexpr int status_column = 4;

struct Row {
  std::array<float, status_column> numbers;
  std::uint8_t status;
};

std::array<std::size_t, needed.size()> find_columns(const Cells& names, const fs::path& path) {
  std::array<std::size_t, needed.size()> columns{};
  std::ranges::transform(needed, columns.begin(), [&](const char* name) {
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) {
      fail(invalid, "{}: there is no column {}; a result of dic has x, y, u, v and status",
           path.string(), name);
    }
    return found - names.begin();
  });
  return columns;
}

/// Takes the next cell off a line, without the spaces and quotes round it.
std::string_view take_cell(std::string_view& line, char separator) {
  std::string_view cell = line.substr(0, line.find(separator));
  line.remove_prefix(std::min(cell.size() + 1, line.size()));
  while (cell.starts_with(' ') || cell.starts_with('"')) cell.remove_prefix(1);
  while (cell.ends_with(' ') || cell.ends_with('"')) cell.remove_suffix(1);
  return cell;
}

std::vector<Row> rows_in_text(const fs::path& path) {
  const std::string text = read_text(path);
  Words lines(text, "\r\n");
  const std::string_view header = lines.next();
  const auto columns = find_columns(cells_of(header), path);
  const char separator = separator_of(header);
  std::vector<std::string_view> cells(std::ranges::max(columns) + 1);
  std::vector<Row> rows;
  while (!lines.done()) {
    std::string_view line = lines.next();
    if (line.find_first_not_of(" \t,;\"") == std::string_view::npos) continue;
    for (std::string_view& cell : cells) cell = take_cell(line, separator);
    const auto refuse = [&](int column) {
      fail(invalid, "{}: row {}: '{:.40}' is not a value for {}", path.string(), rows.size(),
           cells[columns[column]], needed[column]);
    };
    Row& row = rows.emplace_back();
    while (name_of(static_cast<DicStatus>(row.status)) != cells[columns[status_column]]) {
      if (++row.status == dic_status_count) refuse(status_column);
    }
    // Spreadsheets and data frames each spell a missing u and v in their own way.
    const int count = static_cast<DicStatus>(row.status) == DicStatus::ok ? 4 : 2;
    for (int column = 0; column < count; ++column) {
      const std::optional<float> number = parse_number<float>(cells[columns[column]]);
      if (!number) refuse(column);
      row.numbers[column] = *number;
    }
  }
  return rows;
}

/// The header is {'descr': [('x', '<f4'), ...], 'fortran_order': False, 'shape': (9,), }.
std::vector<Row> rows_in_records(const fs::path& path) {
  const InputFile file(path);
  const std::string header = read_npy_header(file);
  Words words(header, " {}[]()':,");
  Cells names;
  std::vector<std::int64_t> offsets{0};
  words.next();
  for (std::string_view name = words.next(); name != "fortran_order"; name = words.next()) {
    const std::string_view type = words.next();
    const bool coded = name == "status";
    if (type != (coded ? "|u1" : "<f4")) file.refuse("these are not the records that dic writes");
    names.emplace_back(name);
    offsets.push_back(offsets.back() + (coded ? 1 : 4));
  }
  const auto columns = find_columns(names, path);
  while (!words.done() && words.next() != "shape") continue;
  const std::int64_t count = parse_number<std::int64_t>(words.next()).value_or(-1);
  const std::int64_t record_bytes = offsets.back();
  if (count < 0 || count > file.remaining() / record_bytes) file.refuse_as_truncated();

  std::vector<std::uint8_t> bytes(count * record_bytes);
  file.read(bytes.data(), bytes.size());
  std::vector<Row> rows(count);
  for (const std::uint8_t* record = bytes.data(); Row& row : rows) {
    for (int column = 0; column < status_column; ++column) {
      std::memcpy(&row.numbers[column], record + offsets[columns[column]], sizeof(float));
    }
    row.status = record[offsets[columns[status_column]]];
    if (row.status >= dic_status_count) file.refuse("{} is not a status", row.status);
    record += record_bytes;
  }
  return rows;
}

std::optional<DicGrid> grid_of(std::span<const DicPoint> points) {
  const DicPoint& first = points.front();
  const auto columns =
      std::ranges::find_if(points, [&](const DicPoint& point) { return point.y != first.y; }) -
      points.begin();
  const float step =
      points.size() == 1 ? 1 : std::max(points[1].x - first.x, points[1].y - first.y);
  if (step < 1 || std::ssize(points) % columns != 0) return {};
  const DicGrid grid{static_cast<int>(first.x), static_cast<int>(first.y), static_cast<int>(step),
                     static_cast<int>(columns), static_cast<int>(std::ssize(points) / columns)};
  for (std::int64_t index = 0; index < std::ssize(points); ++index) {
    const std::int64_t x = grid.left + index % columns * grid.step;
    const std::int64_t y = grid.top + index / columns * grid.step;
    if (points[index].x != x || points[index].y != y) return {};
  }
  return grid;
}

}  // namespace

DicField read_dic_field(const fs::path& path) {
  const std::vector<Row> rows =
      path.extension() == ".npy" ? rows_in_records(path) : rows_in_text(path);
  if (rows.empty()) fail(invalid, "{}: it lists no points", path.string());
  DicField field{.points = Array(DType::f32, {std::ssize(rows), sizeof(DicPoint) / sizeof(float)}),
                 .status = Array(DType::u8, {std::ssize(rows)})};
  std::ranges::fill(field.points.span<float>(), NAN);
  const std::span points = field.points.span<DicPoint>();
  const std::span status = field.status.span<std::uint8_t>();
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const auto [x, y, u, v] = rows[index].numbers;
    status[index] = rows[index].status;
    const bool valid = static_cast<DicStatus>(status[index]) == DicStatus::ok;
    if (!(std::abs(x) + std::abs(y) < 1e9F) || (valid && !std::isfinite(u + v))) {
      fail(invalid,
           "{}: row {}: x and y must be finite, and so must u and v where the status is ok",
           path.string(), index + 1);
    }
    points[index].x = x;
    points[index].y = y;
    points[index].u = valid ? u : NAN;
    points[index].v = valid ? v : NAN;
  }
  field.grid = grid_of(points);
  return field;
}

}  // namespace calotype::io
