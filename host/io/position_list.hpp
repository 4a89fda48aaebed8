// Tables as people and spreadsheets save them.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "calotype/domain.hpp"

namespace calotype::io {

using Cells = std::vector<std::string>;

/// The first of these that the line has: a tab, a semicolon, a comma; or else a space.
char separator_of(std::string_view line);
/// In lower case, without quotes.
Cells cells_of(std::string_view line);

/// The columns that a header row names x and y, or else the first two. # starts a comment.
std::vector<Point2> read_positions(const std::filesystem::path& path);

}  // namespace calotype::io
