#include "host/common/text_lists.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/fail.hpp"
#include "runtime/parse_number.hpp"

namespace calotype {

std::vector<std::string_view> split_list(std::string_view text, char separator) {
  std::vector<std::string_view> items;
  for (std::size_t begin = 0; begin < text.size();) {
    const std::size_t end = std::min(text.find(separator, begin), text.size());
    const std::string_view item = text.substr(begin, end - begin);
    if (const std::size_t first = item.find_first_not_of(' '); first != std::string_view::npos) {
      items.push_back(item.substr(first, item.find_last_not_of(' ') + 1 - first));
    }
    begin = end + 1;
  }
  return items;
}

std::vector<double> parse_numbers(std::string_view text, std::string_view what, char separator) {
  const std::vector<std::string_view> items = split_list(text, separator);
  // A number left out would give its meaning to the next.
  if (std::ranges::count(text, separator) >= std::max<std::int64_t>(std::ssize(items), 1)) {
    fail(Error::Kind::invalid_option, "{} lacks a number in '{}'", what, text);
  }
  std::vector<double> numbers;
  for (const std::string_view item : items) {
    numbers.push_back(parse_number<double>(item).value_or(NAN));
    if (!std::isfinite(numbers.back())) {
      fail(Error::Kind::invalid_option, "{} has '{}' where a number should be", what, item);
    }
  }
  return numbers;
}

}  // namespace calotype
