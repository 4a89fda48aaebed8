#pragma once

#include <charconv>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace calotype::io {

/// A whole text file, unpacked if it is gzipped, without a UTF-8 byte order mark.
std::string read_text(const std::filesystem::path& path);

/// The pieces of a text between runs of separators.
class Words {
 public:
  Words(std::string_view text, std::string_view separators);

  bool done() const { return rest_.empty(); }
  /// Empty once there are no more.
  std::string_view next();

 private:
  void skip(bool separators);

  std::string_view rest_;
  bool separates_[256] = {};
};

/// Nothing, unless the whole word is one number.
template <class Number>
std::optional<Number> parse_number(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  Number number{};
  const char* const end = std::to_address(word.end());
  const auto [stop, error] = std::from_chars(std::to_address(word.begin()), end, number);
  if (error != std::errc{} || stop != end) return {};
  return number;
}

}  // namespace calotype::io
