// Cameras, poses and points from COLMAP, VisualSfM (NVM), Bundler or OpenMVG.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "calotype/sfm_model.hpp"

#include "host/io/lines/image_size.hpp"

namespace calotype::io {

/// What NVM and Bundler files leave unsaid. The other formats need none of it.
struct ModelHints {
  /// The size of the image of that name. Nothing leaves the image out of the model.
  std::function<std::optional<ImageSize>(const std::string& name)> size_of = {};
  /// Bundler's list of images, if it is not beside the model.
  std::filesystem::path list = {};
};

/// `path` is a model's file or its folder, and what is there tells the format. Any file may be
/// gzipped. Images without a pose are left out.
SfmModel read_model(const std::filesystem::path& path, const ModelHints& hints = {});

/// The files that `read_model` would read; none if it would find no model.
std::vector<std::filesystem::path> model_files(const std::filesystem::path& path);

}  // namespace calotype::io
