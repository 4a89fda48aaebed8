#pragma once

#include <filesystem>
#include <vector>

#include "calotype/domain.hpp"

namespace calotype::io {

/// The columns that a header row names x and y, or else the first two. # starts a comment.
std::vector<Point2> read_positions(const std::filesystem::path& path);

}  // namespace calotype::io
