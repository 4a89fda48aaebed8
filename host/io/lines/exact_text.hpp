#pragma once

#include <array>
#include <charconv>
#include <span>

#include "host/io/text_output.hpp"

namespace calotype::io {

/// Prints each number after a separator, with the fewest digits that read back exactly.
struct Exact {
  std::span<const double> values;
  char separator = ' ';
};

inline Text& operator<<(Text& text, Exact numbers) {
  std::array<char, 32> digits{};
  for (const double value : numbers.values) {
    const char* const end = std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr;
    text << numbers.separator << std::string_view(digits.data(), end);
  }
  return text;
}

}  // namespace calotype::io
