#include "host/common/text_lists.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "runtime/fail.hpp"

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
  std::vector<double> numbers;
  for (const std::string_view item : split_list(text, separator)) {
    const char* const begin = std::to_address(item.begin());
    const auto [end, error] = std::from_chars(begin, begin + item.size(), numbers.emplace_back());
    if (error != std::errc{} || end != begin + item.size() || !std::isfinite(numbers.back())) {
      fail(Error::Kind::invalid_option, "{} has '{}' where a number should be", what, item);
    }
  }
  return numbers;
}

}  // namespace calotype
