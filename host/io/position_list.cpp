#include "host/io/position_list.hpp"

#include <algorithm>
#include <cmath>

#include "host/io/table_columns.hpp"

namespace calotype::io {
namespace {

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
  TableColumns columns(rows, {{"x", "y"}});
  while (const auto row = rows.next()) {
    if (columns.skips(*row)) continue;
    const auto place = columns.numbers_in(*row);
    if (!place || !std::ranges::all_of(*place, [](double at) { return std::abs(at) < 1e9; })) {
      rows.refuse(row->text, "is not a position, nor a header row with x and y",
                  ". Write numbers with a decimal point, and start other lines with #");
    }
    if (!positions.empty() && std::ranges::any_of(row->cells, names_a_total)) {
      rows.refuse(row->text, "looks like a row of totals", ". Remove it, or start it with #");
    }
    positions.push_back({place->front(), place->back()});
  }
  columns.finish();
  return positions;
}

}  // namespace calotype::io
