#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace calotype {

/// Nothing, unless the whole word is one number.
template <class Number>
std::optional<Number> parse_number(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  Number number{};
  const char* const end = std::to_address(word.end());
  const auto [stop, error] = std::from_chars(std::to_address(word.begin()), end, number);
  if (error != std::errc{} || stop != end) return {};
  return number;
}

}  // namespace calotype
