// How near a reconstruction of the block scene is to its true edges.
#pragma once

#include <span>
#include <vector>

#include "host/scenes/block_scene.hpp"

namespace calotype::scenes {

/// Lengths are in metres. Shares are in percent of length, and have an entry for each bound.
struct BlockScore {
  /// Of the output, what is within the bound of any true edge.
  std::vector<double> precision;
  /// Of the true edges that three views see, what is within the bound of the output.
  std::vector<double> recall;
  /// Of the output. Infinite if there is none, or if half is beyond both 0.1 and every bound.
  double median_error = 0;
  double length = 0;
};

/// Cuts the truth and the lines into pieces of at most 5 cm, and tests their midpoints.
BlockScore score_block(const BlockScene& scene, std::span<const Line3d> lines,
                       const std::vector<double>& bounds = {0.002, 0.005, 0.01, 0.025});

}  // namespace calotype::scenes
