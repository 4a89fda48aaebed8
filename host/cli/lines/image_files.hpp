// From the name that a model gives an image to the file of its pixels or of its segments.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "calotype/sfm_model.hpp"

namespace calotype::cli {

/// The name is a path under the folder. A model made elsewhere may put folders of that machine
/// before it, so leading folders are dropped until a file is found. Where none is, the path is one
/// that reading will report as missing.
std::filesystem::path photograph_file(const std::filesystem::path& folder, const std::string& name);

/// Likewise, for NAME.txt, STEM.txt, the same as .csv, or what `segments` writes.
std::filesystem::path segments_file(const std::filesystem::path& folder, const std::string& name);

/// One for each image. It is an error if two images lead to one file.
std::vector<std::filesystem::path> files_of(const SfmModel& model,
                                            const std::filesystem::path& folder,
                                            decltype(photograph_file)* file_of);

}  // namespace calotype::cli
