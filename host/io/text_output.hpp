// Tables of numbers as text, at a cost near that of copying the bytes.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "host/io/output_files.hpp"
#include "runtime/function_ref.hpp"
#include "runtime/thread_pool.hpp"

namespace calotype::io {

/// Prints as "%.*f" does, with 1 to 12 decimals. (A double may round the other way when it is
/// within 1e-4 of the last digit from a tie.) From 1e8 up it prints with an exponent.
struct Fixed {
  double value;
  int decimals;
};

/// Prints at least `digits` significant digits and at least four decimals, for values whose scale
/// is unknown. Those too small for that print with an exponent.
struct Significant {
  double value;
  int digits;
};

/// A growing text, written with <<.
class Text {
 public:
  Text() = default;
  Text(const Text&) = delete;
  Text& operator=(const Text&) = delete;

  std::string_view view() const { return {storage_.data(), end_}; }
  void clear() { end_ = storage_.data(); }

  Text& operator<<(char character) {
    char* const at = room(1);
    *at = character;
    end_ = at + 1;
    return *this;
  }

  Text& operator<<(std::string_view words) {
    end_ = std::ranges::copy(words, room(words.size())).out;
    return *this;
  }

  template <std::integral Integer>
  Text& operator<<(Integer number) {
    const auto value = static_cast<std::int64_t>(number);
    if (value < 0 || value >= table_limit) return append_unusual(value);
    end_ = put_whole(room(longest_number), value);
    return *this;
  }

  [[gnu::always_inline]] Text& operator<<(Fixed number) {
    const double magnitude = std::abs(number.value);
    if (!(magnitude < table_limit - 1)) return append_unusual(number.value, max_decimals);
    auto whole = static_cast<std::int64_t>(magnitude);
    const std::int64_t unit = powers_of_ten[number.decimals];
    // Adding 2^52 leaves no fraction bits, so it rounds to the nearest even integer, as printf
    // does.
    auto fraction = static_cast<std::int64_t>((magnitude - whole) * unit + 0x1p52 - 0x1p52);
    if (fraction == unit) {
      ++whole;
      fraction = 0;
    }
    char* at = room(longest_number);
    *at = '-';
    at = put_whole(at + std::signbit(number.value), whole);
    *at++ = '.';
    if (number.decimals <= 8) {
      put_eight(at, fraction * powers_of_ten[8 - number.decimals]);
    } else {
      fraction *= powers_of_ten[max_decimals - number.decimals];
      put_eight(at, fraction / 10000);
      std::memcpy(at + 8, &four_digits[fraction % 10000], 4);
    }
    end_ = at + number.decimals;
    return *this;
  }

  Text& operator<<(Significant number) {
    const double magnitude = std::abs(number.value);
    int decimals = number.digits - 1;
    for (int zeros = 0; decimals <= max_decimals; ++zeros, ++decimals) {
      if (magnitude == 0 || !(magnitude * powers_of_ten[zeros] < 1)) break;
    }
    if (decimals > max_decimals) return append_unusual(number.value, number.digits - 1);
    return *this << Fixed{number.value, std::max(decimals, 4)};
  }

 private:
  static constexpr int max_decimals = 12;
  static constexpr std::int64_t table_limit = 100'000'000;
  static constexpr std::size_t longest_number = 32;
  static constexpr auto powers_of_ten = [] {
    std::array<std::int64_t, max_decimals + 1> powers{1};
    for (int index = 1; index <= max_decimals; ++index) powers[index] = 10 * powers[index - 1];
    return powers;
  }();
  /// "0000" to "9999", the first character in the lowest byte.
  static const std::array<std::uint32_t, 10000> four_digits;

  static std::uint64_t eight_digits(std::uint32_t value) {
    return four_digits[value / 10000] | std::uint64_t{four_digits[value % 10000]} << 32;
  }

  static void put_eight(char* at, std::uint32_t value) {
    const std::uint64_t digits = eight_digits(value);
    std::memcpy(at, &digits, 8);
  }

  /// Shifts the leading zeros out, so that the length of a number costs no branch.
  static char* put_whole(char* at, std::uint32_t value) {
    constexpr std::uint64_t zeros = 0x3030'3030'3030'3030;
    constexpr std::uint64_t last_digit = std::uint64_t{1} << 56;
    std::uint64_t digits = eight_digits(value);
    const int leading = std::countr_zero((digits ^ zeros) | last_digit) / 8;
    digits >>= 8 * leading;
    std::memcpy(at, &digits, 8);
    return at + 8 - leading;
  }

  char* room(std::size_t bytes) {
    if (static_cast<std::size_t>(limit_ - end_) < bytes) [[unlikely]]
      grow(bytes);
    return end_;
  }
  void grow(std::size_t bytes);
  Text& append_unusual(std::int64_t value);
  Text& append_unusual(double value, int decimals);

  std::string storage_;
  char* end_ = storage_.data();
  char* limit_ = end_;
};

/// Has `print(text, begin, end)` print the rows from 0 to `count` in pieces of `grain`, on all the
/// threads, and writes the pieces in order. Each thread holds one piece at a time.
void write_pieces(OutputFile& file, ThreadPool& threads, std::int64_t count, std::int64_t grain,
                  FunctionRef<void(Text&, std::int64_t begin, std::int64_t end)> print);

/// The same with `print(text, row)`. The default grain keeps a piece of short lines in the cache.
template <class Print>
void write_rows(OutputFile& file, ThreadPool& threads, std::int64_t count, const Print& print,
                std::int64_t grain = 8192) {
  write_pieces(file, threads, count, grain, [&](Text& text, std::int64_t begin, std::int64_t end) {
    for (std::int64_t row = begin; row < end; ++row) print(text, row);
  });
}

}  // namespace calotype::io
