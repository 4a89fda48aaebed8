#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/function_ref.hpp"

namespace calotype::io::fits {

inline constexpr std::int64_t card_bytes = 80;
inline constexpr std::int64_t block_bytes = 2880;

/// Headers and data both fill whole blocks.
constexpr std::int64_t padded(std::int64_t bytes) {
  return (bytes + block_bytes - 1) / block_bytes * block_bytes;
}

/// Cards as they stand in a file. Only a card that is asked for is parsed, so a malformed one does
/// no harm: it has no value, and is copied like the rest. Keywords are in capitals, and without
/// the word HIERARCH.
class Header {
 public:
  /// One for each card.
  std::vector<std::string> keywords() const;
  bool has(std::string_view keyword) const { return find(keyword) != cards_.end(); }

  /// The value without quotes and trailing spaces, whatever its type.
  std::optional<std::string> text(std::string_view keyword) const;
  /// Nothing, unless the value is a finite number, quoted or not.
  std::optional<double> number(std::string_view keyword) const;
  /// Nothing, unless that number is whole.
  std::optional<std::int64_t> integer(std::string_view keyword) const;
  bool flag(std::string_view keyword) const { return text(keyword) == "T"; }

  /// These replace the keyword's card, or add one. They throw if the value does not fit a card.
  void set(std::string_view keyword, std::string_view value, std::string_view comment = {});
  void set(std::string_view keyword, double value, std::string_view comment = {});
  template <std::integral T>
  void set(std::string_view keyword, T value, std::string_view comment = {}) {
    set_literal(keyword, std::same_as<T, bool> ? (value ? "T" : "F") : std::to_string(value),
                comment);
  }

  /// Any text, over as many cards as it needs.
  void add_history(std::string_view text);
  /// Bytes that are not printable ASCII become '?', and NULs spaces.
  void add_card(std::string_view card);
  /// Adds the other's cards, but not those whose keyword has a value here already.
  void merge(const Header& other);
  /// The cards whose keyword is wanted, each with its CONTINUE cards.
  Header filtered(FunctionRef<bool(std::string_view keyword)> wanted) const;

  /// As in a file: with END, and padded.
  std::string bytes() const;

 private:
  std::vector<std::string>::const_iterator find(std::string_view keyword) const;
  void set_literal(std::string_view keyword, std::string_view literal, std::string_view comment);

  std::vector<std::string> cards_;
};

/// Whether the keyword is one of a list such as "BITPIX NAXIS# CD#_# MP_*". '#' stands for any
/// digits or none, and a last '*' for any rest.
bool matches(std::string_view keyword, std::string_view patterns);

/// The cards that still hold for a result on the same grid: all but those about the HDU's layout,
/// name, encoding and compression, and the checksums and extremes of its data.
Header descriptive_cards(const Header& header);

}  // namespace calotype::io::fits
