#pragma once

#include <filesystem>
#include <vector>

#include "calotype/subtract.hpp"

namespace calotype::io {

/// At least one position. A text file has one a line: the columns x and y if a header row names
/// them, else the first two. A FITS file that `subtract` wrote gives the stamps that it used.
std::vector<Point2> read_stamp_list(const std::filesystem::path& path);

}  // namespace calotype::io
