#include "host/io/table_text.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "runtime/fail.hpp"

namespace calotype::io {
namespace {

/// A spreadsheet's error values start with # too.
bool starts_a_comment(std::string_view text) {
  constexpr std::array errors{"#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?"};
  return text.starts_with('#') &&
         std::ranges::none_of(errors, [&](const char* error) { return text.starts_with(error); });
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

TableRows::TableRows(const std::filesystem::path& path)
    : path_(path), text_(read_text(path)), lines_(text_, "\r\n") {}

std::optional<TableRows::Row> TableRows::next() {
  while (!lines_.done()) {
    const std::string_view line = lines_.next();
    const std::size_t start = line.find_first_not_of(" \t,;\"");
    if (start == std::string_view::npos) continue;
    if (starts_a_comment(line.substr(start)))
      return Row{line, true, cells_of(line.substr(start + 1))};
    // A first cell may be a label such as "Gauge #1".
    Cells cells = cells_of(line.substr(0, line.find(" #")));
    return Row{line, false, cells.size() > 1 ? std::move(cells) : cells_of(line)};
  }
  return {};
}

void TableRows::refuse(std::string_view row, std::string_view cause,
                       std::string_view advice) const {
  const auto ends = [&](char end) {
    return std::count(text_.data(), std::to_address(row.begin()), end);
  };
  fail(Error::Kind::invalid_input, "{}: line {} {}: '{}'{}", path_.string(),
       1 + std::max(ends('\n'), ends('\r')), cause, printable(row), advice);
}

}  // namespace calotype::io
