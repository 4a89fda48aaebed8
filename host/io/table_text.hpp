// Tables as people and spreadsheets save them.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/io/text_input.hpp"

namespace calotype::io {

using Cells = std::vector<std::string>;

/// The first of these that the line has: a tab, a semicolon, a comma; or else a space.
char separator_of(std::string_view line);
/// In lower case, without quotes.
Cells cells_of(std::string_view line);

/// The rows of a file that are not empty. # starts a comment.
class TableRows {
 public:
  struct Row {
    std::string_view text;
    /// Its cells are then those after the #, since a header may be written so.
    bool is_comment;
    Cells cells;
  };

  explicit TableRows(const std::filesystem::path& path);
  TableRows(const TableRows&) = delete;
  TableRows& operator=(const TableRows&) = delete;

  std::optional<Row> next();
  /// "<path>: line <number> <cause>: '<text>'<advice>"
  [[noreturn]] void refuse(std::string_view row, std::string_view cause,
                           std::string_view advice = "") const;

 private:
  std::filesystem::path path_;
  std::string text_;
  Words lines_;
};

}  // namespace calotype::io
