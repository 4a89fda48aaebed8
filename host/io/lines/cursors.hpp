// Places in a model's file. Each hands out checked values, and says where the file is wrong.
#pragma once

#include <array>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "host/io/input_file.hpp"
#include "host/io/text_input.hpp"

namespace calotype::io {

class Place {
 public:
  virtual ~Place() = default;

  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> cause, Args&&... args) const {
    fail(Error::Kind::invalid_input, "{}: {}", where(),
         fmt::format(cause, std::forward<Args>(args)...));
  }

 private:
  /// "cameras.txt: line 3"
  virtual std::string where() const = 0;
};

/// In these, `what` names the value for a message. Real numbers must be finite.
class TextCursor final : public Place {
 public:
  explicit TextCursor(std::filesystem::path path);
  TextCursor(const TextCursor&) = delete;
  TextCursor& operator=(const TextCursor&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::string_view text() const { return text_; }

  /// Moves to the next row that is not a comment. False at the end of the file.
  bool next_row_even_if_blank();
  bool next_row();
  /// From now on a word may come from a later row.
  void ignore_rows() { flows_ = true; }

  /// What is left of the row, without the spaces round it.
  std::string_view rest() const { return row_; }
  std::int64_t words_left() const;
  std::string_view word(std::string_view what);

  template <class Number>
  Number number(std::string_view what) {
    const std::string_view letters = word(what);
    const auto value = parse_number<Number>(letters);
    if (!value || !std::isfinite(static_cast<double>(*value))) {
      refuse("'{}' cannot be {}", printable(letters), what);
    }
    return *value;
  }
  /// The number of items that follow, if the file can hold them.
  std::int64_t count(std::string_view what, int words_each);

 private:
  std::string where() const override;

  std::filesystem::path path_;
  std::string text_;
  std::string_view unread_;
  std::string_view row_;
  std::int64_t line_ = 0;
  bool flows_ = false;
};

/// Little endian.
class BinaryCursor final : public Place {
 public:
  explicit BinaryCursor(const std::filesystem::path& path);

  template <class Number>
  Number number(std::string_view what) {
    Number value{};
    read(&value, sizeof value, what);
    if (!std::isfinite(static_cast<double>(value))) refuse("{} is not finite", what);
    return value;
  }
  /// The number of items that follow, if the file can hold them.
  std::int64_t count(std::string_view what, int bytes_each);
  /// Up to a NUL.
  std::string text(std::string_view what);
  void read(void* target, std::int64_t bytes, std::string_view what);
  /// Bytes that `count` has vouched for.
  void skip(std::int64_t bytes);
  void require_end();

 private:
  std::string where() const override;

  InputFile file_;
  std::int64_t last_ = 0;
  std::int64_t next_ = 0;
};

template <std::size_t Count, class Cursor>
std::array<double, Count> reals(Cursor& cursor, std::string_view what) {
  std::array<double, Count> values{};
  for (double& value : values) value = cursor.template number<double>(what);
  return values;
}

}  // namespace calotype::io
