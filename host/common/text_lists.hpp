// Lists in the text of an option.
#pragma once

#include <string_view>
#include <vector>

namespace calotype {

/// The items between separators, without the spaces round them. Empty items are left out.
std::vector<std::string_view> split_list(std::string_view text, char separator = ',');

/// The finite numbers of such a list, with no item empty. Throws Error::Kind::invalid_option,
/// naming `what`.
std::vector<double> parse_numbers(std::string_view text, std::string_view what,
                                  char separator = ',');

}  // namespace calotype
