#include "host/io/table_columns.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace calotype::io {
namespace {

/// Without the empty cells that spreadsheets pad rows with.
std::size_t width_of(const Cells& cells) {
  std::size_t width = cells.size();
  while (width > 0 && cells[width - 1].empty()) --width;
  return width;
}

}  // namespace

TableColumns::TableColumns(const TableRows& rows, std::vector<Names> spellings)
    : rows_(rows), spellings_(std::move(spellings)) {}

std::optional<TableColumns::Header> TableColumns::header_in(const Cells& cells) const {
  const auto place_of = [&](std::string_view name) -> std::size_t {
    return std::ranges::find(cells, name) - cells.begin();
  };
  const auto is_there = [&](std::string_view name) { return place_of(name) < cells.size(); };
  for (const Names& names : spellings_) {
    if (!std::ranges::all_of(names, is_there)) continue;
    Header header{std::vector<std::size_t>(names.size()), width_of(cells)};
    std::ranges::transform(names, header.places.begin(), place_of);
    return header;
  }
  return {};
}

bool TableColumns::skips(const TableRows::Row& row) {
  const std::optional<Header> named = header_in(row.cells);
  if (!row.is_comment && named) header_ = named;
  if (row.is_comment && count_ == 0) {
    if (named) commented_header_ = named;
    title_ = row;
  }
  return row.is_comment || named;
}

void TableColumns::settle_header(const TableRows::Row& first) {
  first_row_ = first.text;
  const std::size_t width = width_of(first.cells);
  if (!header_ && commented_header_ &&
      (commented_header_->width == width || commented_header_->width == wanted()))
    header_ = commented_header_;
  if (header_ || width <= wanted()) return;
  if (title_ && width_of(title_->cells) == width)
    refuse_unnamed(title_->text, "looks like a header of other columns");
  next_index_ = parse_number<double>(first.cells.front());
}

std::optional<std::vector<double>> TableColumns::numbers_in(const TableRows::Row& row) {
  if (count_++ == 0) settle_header(row);
  // R, for one, writes each row's name first, and no heading for it.
  if (header_ && width_of(row.cells) > header_->width)
    rows_.refuse(row.text, "has more cells than the header",
                 ". Name each column, and write numbers with a decimal point");
  std::vector<double> numbers(wanted());
  for (std::size_t at = 0; at < numbers.size(); ++at) {
    const std::size_t place = header_ ? header_->places[at] : at;
    const auto number =
        place < row.cells.size() ? parse_number<double>(row.cells[place]) : std::nullopt;
    if (!number) return {};
    numbers[at] = *number;
  }
  next_index_ = next_index_ == numbers.front() ? std::optional(numbers.front() + 1) : std::nullopt;
  return numbers;
}

void TableColumns::finish() const {
  if (next_index_ && count_ > 1) refuse_unnamed(first_row_, "seems to start with a row number");
}

void TableColumns::refuse_unnamed(std::string_view row, std::string_view cause) const {
  rows_.refuse(
      row, cause,
      fmt::format(". Give the table a header row with {}", fmt::join(spellings_.front(), " ")));
}

}  // namespace calotype::io
