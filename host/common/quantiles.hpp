#pragma once

#include <algorithm>
#include <array>
#include <vector>

namespace calotype {

/// The value that has this share of the others below it. There must be one, and they are reordered.
template <class T>
T quantile(std::vector<T>& values, double share) {
  const auto place = values.begin() + static_cast<std::ptrdiff_t>(share * values.size());
  std::ranges::nth_element(values, place);
  return *place;
}

/// The least and the greatest, without the share `tail` at each end. Zeros if there is no value.
template <class T>
std::array<T, 2> trimmed_range(std::vector<T> values, double tail) {
  if (values.empty()) return {};
  const T least = quantile(values, tail);
  const auto most = values.end() - 1 - static_cast<std::ptrdiff_t>(tail * values.size());
  std::ranges::nth_element(values, most);
  return {least, *most};
}

}  // namespace calotype
