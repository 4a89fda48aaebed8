#include "host/io/position_list.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <optional>

#include "host/io/text_input.hpp"
#include "runtime/fail.hpp"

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

char separator_of(std::string_view line) {
  constexpr std::string_view separators = "\t;,";
  const auto found = std::ranges::find_first_of(separators, line);
  return found != separators.end() ? *found : ' ';
}

Cells cells_of(std::string_view line) {
  const unsigned char separator = separator_of(line);
  Cells cells(1);
  bool quoted = false;
  for (const unsigned char letter : line) {
    if (letter == '"') {
      quoted = !quoted;
    } else if (letter == separator && !quoted) {
      if (separator != ' ' || !cells.back().empty()) cells.emplace_back();
    } else if (std::isspace(letter) == 0 || !cells.back().empty()) {
      cells.back() += static_cast<char>(std::tolower(letter));
    }
  }
  for (std::string& cell : cells) cell.erase(cell.find_last_not_of(' ') + 1);
  return cells;
}

std::vector<Point2> read_positions(const std::filesystem::path& path) {
  const std::string text = read_text(path);
  std::vector<Point2> positions;
  std::size_t x_column = 0;
  std::size_t y_column = 1;
  for (Words lines(text, "\r\n"); !lines.done();) {
    const std::string_view line = lines.next();
    const std::size_t start = line.find_first_not_of(" \t,;\"");
    if (start == std::string_view::npos) continue;
    const bool is_comment = line[start] == '#';
    const Cells cells =
        cells_of(is_comment ? line.substr(start + 1) : line.substr(0, line.find(" #")));
    const auto column = [&](const char* name) -> std::size_t {
      return std::ranges::find(cells, name) - cells.begin();
    };
    if (std::max(column("x"), column("y")) < cells.size() && (!is_comment || positions.empty())) {
      x_column = column("x");
      y_column = column("y");
    } else if (!is_comment) {
      const std::optional<double> x = coordinate_in(cells, x_column);
      const std::optional<double> y = coordinate_in(cells, y_column);
      if (!x || !y) {
        fail(Error::Kind::invalid_input,
             "{}: line {} is not a position, nor a header row with x and y: '{:.60}'. Write "
             "numbers with a decimal point, and start other lines with #",
             path.string(), 1 + std::count(text.data(), std::to_address(line.begin()), '\n'), line);
      }
      if (!positions.empty() && std::ranges::any_of(cells, names_a_total)) {
        fail(Error::Kind::invalid_input,
             "{}: line {} looks like a row of totals: '{:.60}'. Remove it, or start it with #",
             path.string(), 1 + std::count(text.data(), std::to_address(line.begin()), '\n'), line);
      }
      positions.push_back({*x, *y});
    }
  }
  return positions;
}

}  // namespace calotype::io
