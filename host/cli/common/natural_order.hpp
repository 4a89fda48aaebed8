// The order in which people number their files.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace calotype::cli {

/// frame2 before frame10, and t0 before t0.25 before t0.5. Digits after a point are a counter
/// instead if any such field ends in a needless zero, as in run1.10.
void sort_naturally(std::span<std::string> names);

bool differ_in_digits_alone(std::string one, std::string other);

/// Each name without the start and the end that all of them share.
std::vector<std::string> varying_parts(std::span<const std::string> names);

}  // namespace calotype::cli
