// One reader for each model format.
#pragma once

#include <filesystem>

#include "host/io/lines/cursors.hpp"
#include "host/io/lines/read_model.hpp"

namespace calotype::io {

/// Rigs and frames are not needed, since the images file holds each full pose.
struct ColmapFiles {
  std::filesystem::path cameras;
  std::filesystem::path images;
  std::filesystem::path points;  ///< Empty if there are none.
};

SfmModel read_colmap_text(const ColmapFiles& files);
SfmModel read_colmap_binary(const ColmapFiles& files);
SfmModel read_nvm(TextCursor& file, const ModelHints& hints);
/// Without `hints.list` the images are named by their index.
SfmModel read_bundler(TextCursor& file, const ModelHints& hints);
SfmModel read_openmvg(const TextCursor& file);

}  // namespace calotype::io
