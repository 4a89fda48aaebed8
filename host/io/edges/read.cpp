#include "host/io/edges/read.hpp"

#include <strings.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

#include "host/io/input_file.hpp"
#include "host/io/paths.hpp"
#include "host/io/text_input.hpp"

namespace calotype::io {
namespace {

using Row = std::array<double, 4>;

/// The lines of a file that are neither blank nor comments. Punctuation counts as space.
class Lines {
 public:
  explicit Lines(const std::filesystem::path& path) : path_(path), text_(read_text(path)) {}

  bool advance() {
    while (next_ < text_.size()) {
      std::size_t end = next_;
      while (end < text_.size() && text_[end] != '\n' && text_[end] != '\r') ++end;
      line_ = std::string_view(text_).substr(next_, end - next_);
      next_ = end + (text_.compare(end, 2, "\r\n") == 0 ? 2 : 1);
      ++number_;
      line_ = line_.substr(0, line_.find('#'));
      if (!words().done()) return true;
    }
    return false;
  }

  Words words() const { return {line_, " \t[](),="}; }

  double number(std::string_view word) const {
    const std::optional<double> value = parse_number<double>(word);
    if (!value || !(std::abs(*value) <= std::numeric_limits<float>::max())) {
      refuse(fmt::format("'{}' is not a finite number", word.substr(0, 40)));
    }
    return *value;
  }

  std::int64_t whole_number(Words& from, std::int64_t least, std::int64_t most) const {
    const double value = number(from.next());
    if (value != std::floor(value) || value < least || value > most) {
      refuse(fmt::format("{} is not a whole number from {} to {}", value, least, most));
    }
    return static_cast<std::int64_t>(value);
  }

  /// The four numbers from the `first` on, of a line that has `count`.
  Row edgel(int first, int count) const {
    Row row{};
    int found = 0;
    for (Words rest = words(); !rest.done(); ++found) {
      const double value = number(rest.next());
      if (found >= first && found < first + 4) row[found - first] = value;
    }
    // Some writers leave out the uncertainty that follows the strength.
    if (found != count && found != first + 4) {
      refuse(fmt::format("an edgel has {} numbers, not {}", count, found));
    }
    row[2] = std::remainder(row[2], 2 * std::numbers::pi);
    return row;
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    fail(Error::Kind::invalid_input, "{}: line {}: {}", path_.string(), number_, cause);
  }

 private:
  std::filesystem::path path_;
  std::string text_;
  std::string_view line_;
  std::size_t next_ = 0;
  std::int64_t number_ = 0;
};

Array to_array(const std::vector<Row>& rows, DType type) {
  const Array edgels(type, {std::ssize(rows), 4});
  visit(type, [&]<class T>(T) {
    T* out = edgels.pointer<T>();
    for (const Row& row : rows) out = std::ranges::copy(row, out).out;
  });
  return edgels;
}

bool same_word(std::string_view word, const char* known) {
  return strcasecmp(std::string(word).c_str(), known) == 0;
}

}  // namespace

bool has_edgel_list_extension(const std::filesystem::path& path) {
  return has_extension(without_gz(path), {".edg", ".cem"});
}

EdgelList read_edgel_list(const std::filesystem::path& path, DType type) {
  Lines lines(path);
  EdgelList list;
  bool is_cem = false;
  std::int64_t count = -1;
  while (list.width == 0 || list.height == 0 || count < 0) {
    if (!lines.advance())
      lines.refuse("the file ends before it gives the size and the edgel count");
    Words words = lines.words();
    const std::string_view key = words.next();
    const auto side = [&] { return lines.whole_number(words, 1, max_image_side); };
    if (same_word(key, "width")) {
      list.width = side();
    } else if (same_word(key, "height")) {
      list.height = side();
    } else if (same_word(key, "size")) {
      list.width = side();
      list.height = side();
    } else if (same_word(key, "edge_count") || same_word(key, "count")) {
      count = lines.whole_number(words, 0, std::numeric_limits<std::int32_t>::max());
    } else if (same_word(key, ".cem") || same_word(key, "edgemap")) {
      is_cem = true;
    } else {
      lines.refuse(is_cem ? "expected size=[W H] and count=N before the edgels"
                          : "expected WIDTH=, HEIGHT= and EDGE_COUNT= before the edgels");
    }
  }

  std::vector<Row> rows;
  while (lines.advance() && !same_word(lines.words().next(), "contours")) {
    const Row& row = rows.emplace_back(is_cem ? lines.edgel(0, 5) : lines.edgel(4, 9));
    constexpr double margin = 2;  // Room for files that count pixels from 1.
    if (std::min(row[0], row[1]) < -margin || row[0] > list.width + margin ||
        row[1] > list.height + margin) {
      lines.refuse(fmt::format("({}, {}) lies outside the image of {} x {} pixels", row[0], row[1],
                               list.width, list.height));
    }
  }
  if (std::ssize(rows) != count) {
    lines.refuse(fmt::format("the header claims {} edgels, but there are {}", count, rows.size()));
  }
  list.edgels = to_array(rows, type);
  return list;
}

Array read_toed_edgels(const std::filesystem::path& path, DType type) {
  std::vector<Row> rows;
  for (Lines lines(path); lines.advance();) rows.push_back(lines.edgel(0, 4));
  return to_array(rows, type);
}

}  // namespace calotype::io
