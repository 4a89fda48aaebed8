#include "host/cli/common/natural_order.hpp"

#include <algorithm>
#include <cstring>
#include <ranges>
#include <string_view>

namespace calotype::cli {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// The length of the start that all names share, when each is read through `view`.
std::size_t shared_length(std::span<const std::string> names, const auto& view) {
  std::size_t length = names.empty() ? 0 : names[0].size();
  for (const std::string& name : names) {
    const auto letters = view(name);
    const auto differing = std::ranges::mismatch(letters, view(names[0])).in1;
    length = std::min<std::size_t>(length, differing - letters.begin());
  }
  return length;
}

/// A name with every number given a fraction of one length, so that they compare as decimals.
struct DecimalKey {
  explicit DecimalKey(std::string_view name) {
    constexpr std::size_t places = 18;
    const auto take = [&](bool digits) {
      const auto end = std::ranges::find(name, !digits, is_digit);
      const std::string_view taken(name.begin(), end);
      name.remove_prefix(taken.size());
      return taken;
    };
    for (text = take(false); !name.empty(); text += take(false)) {
      text.append(take(true)).append(".");
      const bool has_fraction = name.size() > 1 && name[0] == '.' && is_digit(name[1]);
      name.remove_prefix(has_fraction ? 1 : 0);
      const std::string_view fraction = take(true);
      text.append(fraction).append(places - std::min(places, fraction.size()), '0');
      has_needless_zero |= fraction.size() > 1 && fraction.ends_with('0');
    }
  }

  std::string text;
  bool has_needless_zero = false;
};

}  // namespace

void sort_naturally(std::span<std::string> names) {
  if (names.empty()) return;
  const std::size_t folder =
      names[0].substr(0, shared_length(names, std::views::all)).rfind('/') + 1;
  std::vector<std::pair<std::string, std::string>> keyed;
  bool counters = false;
  for (const std::string& name : names) {
    DecimalKey key(std::string_view(name).substr(folder));
    counters |= key.has_needless_zero;
    keyed.emplace_back(std::move(key.text), name);
  }
  std::ranges::sort(keyed, [&](const auto& left, const auto& right) {
    const int order = counters ? 0 : strverscmp(left.first.c_str(), right.first.c_str());
    return (order != 0 ? order : strverscmp(left.second.c_str(), right.second.c_str())) < 0;
  });
  for (std::size_t index = 0; index < names.size(); ++index) names[index] = keyed[index].second;
}

bool differ_in_digits_alone(std::string one, std::string other) {
  std::erase_if(one, is_digit);
  std::erase_if(other, is_digit);
  return one == other;
}

std::vector<std::string> varying_parts(std::span<const std::string> names) {
  const std::size_t start = shared_length(names, std::views::all);
  const std::size_t end = shared_length(names, std::views::reverse);
  std::vector<std::string> parts;
  for (const std::string& name : names)
    parts.push_back(name.substr(start, name.size() - std::min(start + end, name.size())));
  return parts;
}

}  // namespace calotype::cli
