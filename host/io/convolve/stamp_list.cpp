#include "host/io/convolve/stamp_list.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <optional>

#include "host/io/convolve/model_file.hpp"
#include "host/io/fits/file.hpp"
#include "host/io/text_input.hpp"

namespace calotype::io {
namespace {

using Positions = std::vector<SubtractExtras::Position>;
using Cells = std::vector<std::string>;

/// In lower case, without quotes. The separator is the first of these that the line has: a tab, a
/// semicolon, a comma, or spaces.
Cells cells_of(std::string_view line) {
  constexpr std::string_view separators = "\t;,";
  const auto found = std::ranges::find_first_of(separators, line);
  const unsigned char separator = found != separators.end() ? *found : ' ';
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

std::optional<double> coordinate_in(const Cells& cells, std::size_t column) {
  const auto number = column < cells.size() ? parse_number<double>(cells[column]) : std::nullopt;
  return number && std::abs(*number) < 1e9 ? number : std::nullopt;
}

Positions positions_in_text(const std::filesystem::path& path) {
  const std::string text = read_text(path);
  Positions positions;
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
      positions.push_back({*x, *y});
    }
  }
  return positions;
}

Positions positions_in_table(const std::filesystem::path& path) {
  const fits::File file(path);
  const fits::Hdu* table = file.find("STAMPS");
  if (table == nullptr) file.refuse("there is no table STAMPS");
  const std::vector<double> x = file.read_numbers(*table, "X");
  const std::vector<double> y = file.read_numbers(*table, "Y");
  const std::vector<std::string> status = file.read_texts(*table, "STATUS");
  Positions positions;
  for (std::size_t row = 0; row < x.size(); ++row) {
    if (status[row] == name_of(Stamp::Status::used)) positions.push_back({x[row], y[row]});
  }
  return positions;
}

}  // namespace

Positions read_stamp_list(const std::filesystem::path& path) {
  Positions positions =
      fits::has_fits_extension(path) ? positions_in_table(path) : positions_in_text(path);
  if (positions.empty()) fail(Error::Kind::invalid_input, "{}: it lists no stamps", path.string());
  return positions;
}

}  // namespace calotype::io
