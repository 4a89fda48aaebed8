#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "host/io/table_text.hpp"

namespace calotype::io {

/// Which of a table's columns hold the wanted numbers: those that a header names, or else the
/// first. It refuses a table in which they could be mistaken for others.
class TableColumns {
 public:
  using Names = std::vector<std::string_view>;

  /// Each spelling names all the wanted columns. The rows must outlive it.
  TableColumns(const TableRows& rows, std::vector<Names> spellings);

  /// Whether the row is a header or a comment, and so holds no numbers.
  bool skips(const TableRows::Row& row);
  bool has_header() const { return header_.has_value(); }
  /// Text above the first numbers, which may be a header with unknown names.
  void note_title(const TableRows::Row& row) { title_ = row; }
  /// Nothing, unless each is a number.
  std::optional<std::vector<double>> numbers_in(const TableRows::Row& row);
  /// After the last row.
  void finish() const;

 private:
  struct Header {
    std::vector<std::size_t> places;
    std::size_t width;
  };

  std::size_t wanted() const { return spellings_.front().size(); }
  std::optional<Header> header_in(const Cells& cells) const;
  void settle_header(const TableRows::Row& first);
  [[noreturn]] void refuse_unnamed(std::string_view row, std::string_view cause) const;

  const TableRows& rows_;
  std::vector<Names> spellings_;
  std::optional<Header> header_;
  /// A comment is a header only if it proves as wide as the first numbers.
  std::optional<Header> commented_header_;
  std::optional<TableRows::Row> title_;

  std::string_view first_row_;
  std::size_t count_ = 0;
  /// While there are columns to spare and the first counts the rows, its next value.
  std::optional<double> next_index_;
};

}  // namespace calotype::io
