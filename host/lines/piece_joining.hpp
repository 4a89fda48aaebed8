// Joins straight pieces across junctions and small gaps into segments.
#pragma once

#include <span>

#include "calotype/array.hpp"

#include "cuda/lines/piece_fit.hpp"
#include "host/lines/lens.hpp"
#include "runtime/thread_pool.hpp"

namespace calotype::lines {

struct JoiningRules {
  /// Of the image that the pieces were found in, and the photograph's pixels to one of its own.
  int width, height;
  Vector2 scale;
  /// In the photograph's pixels.
  double min_length;
  int max_segments;
};

/// n x 4 f32, longest first. Lines are fitted to the pieces' rays, so that the lens may bend them.
/// The pieces may come in any order.
Array join_pieces(ThreadPool& threads, std::span<const Piece> found, const Lens& lens,
                  const JoiningRules& rules);

}  // namespace calotype::lines
