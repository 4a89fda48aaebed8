#pragma once

#include <string>
#include <string_view>

namespace calotype::io {

/// A file's name as one cell on one line, which no spreadsheet takes for a formula.
inline std::string cell_of(std::string_view file_name) {
  std::string cell = file_name.find_first_of("=+-@") == 0 ? "./" : "";
  for (const char character : file_name) {
    if (character == '"') cell += '"';
    cell += static_cast<unsigned char>(character) < ' ' ? '?' : character;
  }
  return cell.find_first_of(",\"") == std::string::npos ? cell : '"' + cell + '"';
}

}  // namespace calotype::io
