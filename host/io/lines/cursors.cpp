#include "host/io/lines/cursors.hpp"

#include <algorithm>

namespace calotype::io {
namespace {

static_assert(std::endian::native == std::endian::little);

bool is_space(char letter) { return letter == ' ' || letter == '\t' || letter == '\r'; }

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

}  // namespace

TextCursor::TextCursor(std::filesystem::path path)
    : path_(std::move(path)), text_(read_text(path_)), unread_(text_) {}

bool TextCursor::next_row_even_if_blank() {
  while (!unread_.empty()) {
    const std::string_view row = unread_.substr(0, unread_.find('\n'));
    unread_.remove_prefix(std::min(row.size() + 1, unread_.size()));
    ++line_;
    row_ = trimmed(row);
    if (!row_.starts_with('#')) return true;
  }
  row_ = {};
  return false;
}

bool TextCursor::next_row() {
  while (next_row_even_if_blank()) {
    if (!row_.empty()) return true;
  }
  return false;
}

std::int64_t TextCursor::words_left() const {
  std::int64_t words = row_.empty() ? 0 : 1;
  for (std::size_t at = 1; at < row_.size(); ++at) {
    words += is_space(row_[at - 1]) && !is_space(row_[at]) ? 1 : 0;
  }
  return words;
}

std::string_view TextCursor::word(std::string_view what) {
  if (row_.empty() && !(flows_ && next_row())) {
    refuse("the {} ends before {}", flows_ ? "file" : "row", what);
  }
  const std::string_view first(row_.begin(), std::ranges::find_if(row_, is_space));
  row_ = trimmed(row_.substr(first.size()));
  return first;
}

std::int64_t TextCursor::count(std::string_view what, int words_each) {
  const auto claimed = number<std::uint64_t>(what);
  if (claimed > (row_.size() + unread_.size() + 2) / 2 / words_each) {
    refuse("{} is {}, more than the rest of the file can hold", what, claimed);
  }
  return static_cast<std::int64_t>(claimed);
}

std::string TextCursor::where() const { return fmt::format("{}: line {}", path_.string(), line_); }

BinaryCursor::BinaryCursor(const std::filesystem::path& path) : file_(path) {
  file_.unpack_if_gzipped();
}

void BinaryCursor::read(void* target, std::int64_t bytes, std::string_view what) {
  last_ = next_;
  if (bytes > file_.size() - next_) refuse("the file ends before {}", what);
  file_.read(target, bytes);
  next_ += bytes;
}

std::int64_t BinaryCursor::count(std::string_view what, int bytes_each) {
  const auto claimed = number<std::uint64_t>(what);
  if (std::cmp_greater(claimed, (file_.size() - next_) / bytes_each)) {
    refuse("{} is {}, more than the rest of the file can hold", what, claimed);
  }
  return static_cast<std::int64_t>(claimed);
}

std::string BinaryCursor::text(std::string_view what) {
  std::string letters;
  while (const char letter = number<char>(what)) letters += letter;
  return letters;
}

void BinaryCursor::skip(std::int64_t bytes) {
  next_ += bytes;
  if (std::fseek(file_.stream(), next_, SEEK_SET) != 0) fail_to("read", file_.path());
}

void BinaryCursor::require_end() {
  last_ = next_;
  if (next_ < file_.size()) refuse("{} bytes follow the last entry", file_.size() - next_);
}

std::string BinaryCursor::where() const {
  return fmt::format("{}: byte {}", file_.path().string(), last_);
}

}  // namespace calotype::io
