#pragma once

#include <filesystem>

#include "calotype/sfm_model.hpp"

#include "host/io/output_files.hpp"

namespace calotype::io {

/// Adds cameras.txt, images.txt and points3D.txt in `folder`. A model keeps no keypoints, so each
/// is written where its point projects. The cameras must be of COLMAP's models.
void write_colmap_text(OutputSet& files, const std::filesystem::path& folder,
                       const SfmModel& model);

}  // namespace calotype::io
