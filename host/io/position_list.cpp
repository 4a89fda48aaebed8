#include "host/io/position_list.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "host/io/table_text.hpp"

namespace calotype::io {
namespace {

std::optional<double> coordinate_in(const Cells& cells, std::size_t column) {
  const auto number = column < cells.size() ? parse_number<double>(cells[column]) : std::nullopt;
  return number && std::abs(*number) < 1e9 ? number : std::nullopt;
}

/// The label of a row that a spreadsheet adds below its numbers.
bool names_a_total(std::string_view cell) {
  constexpr std::string_view labels[] = {"total", "totals", "subtotal", "grand total",
                                         "sum",   "mean",   "average"};
  if (cell.ends_with(':')) cell.remove_suffix(1);
  return std::ranges::count(labels, cell) > 0;
}

}  // namespace

std::vector<Point2> read_positions(const std::filesystem::path& path) {
  TableRows rows(path);
  std::vector<Point2> positions;
  std::size_t x_column = 0;
  std::size_t y_column = 1;
  while (const auto row = rows.next()) {
    const auto& [line, is_comment, cells] = *row;
    const auto column = [&](const char* name) -> std::size_t {
      return std::ranges::find(row->cells, name) - row->cells.begin();
    };
    if (std::max(column("x"), column("y")) < cells.size() && (!is_comment || positions.empty())) {
      x_column = column("x");
      y_column = column("y");
    } else if (!is_comment) {
      const std::optional<double> x = coordinate_in(cells, x_column);
      const std::optional<double> y = coordinate_in(cells, y_column);
      if (!x || !y) {
        rows.refuse(line, "is not a position, nor a header row with x and y",
                    ". Write numbers with a decimal point, and start other lines with #");
      }
      if (!positions.empty() && std::ranges::any_of(cells, names_a_total)) {
        rows.refuse(line, "looks like a row of totals", ". Remove it, or start it with #");
      }
      positions.push_back({*x, *y});
    }
  }
  return positions;
}

}  // namespace calotype::io
