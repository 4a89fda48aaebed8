#pragma once

#include <filesystem>

#include "calotype/dic.hpp"

namespace calotype::io {

/// x, y, u, v and the status from a CSV or .npy result of `dic`; the other members are NaN. It has
/// a grid if its rows run through a whole one in order.
DicField read_dic_field(const std::filesystem::path& path);

}  // namespace calotype::io
