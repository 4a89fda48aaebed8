// Anchors are a sparse grid of large subsets. They find the motion, however large, and all other
// subsets start from them.
#pragma once

#include <optional>

#include "calotype/domain.hpp"

#include "cuda/dic/start_steps.hpp"
#include "host/dic/match_table.hpp"

namespace calotype::dic {

Pixel centre_of(const DicGrid& grid, int index);
/// Whether it has a pattern, and a place in the frame.
bool is_textured(const Matches& matches, int index);

struct Standard {
  double zncc;
  double most_misfit;
};

struct Anchors {
  DicGrid grid = {};
  MatchTable table = {};
  MatchTable host_table = {};
  int trusted = 0;
  /// The textured, and of them those with no match or a poor one.
  int textured = 0;
  int doubtful = 0;
  /// Medians of the trusted: see Texture::misfit; and the squared gradient in the weakest
  /// direction.
  double misfit = 0;
  double strength = 0;
  /// Whether the pattern also matches at other places near by.
  bool repeats = false;
  /// Whether the pyramid and the search were tried.
  bool searched = false;

  int count() const { return grid.columns * grid.rows; }
  /// For sites on an image that is 1 / `scale` times as large.
  Guides guides(float scale = 1) const { return {grid, table.matches(), scale}; }
  /// Whether it is textured, and matches at least so well.
  bool is_good(int index, const Standard& standard) const;
  /// The share of the textured that do.
  double share_above(const Standard& standard) const;
  /// The share of the textured that reach this frame with `least_zncc`, and go on from there to a
  /// good one of `onward`, whose reference this frame is.
  double share_through(double least_zncc, const Anchors& onward, const Standard& standard) const;
  /// The mean map, about the image's origin.
  Affine trend() const;
  /// The map of the nearest trusted one, about a place.
  std::optional<Affine> motion_at(double x, double y) const;
};

/// What a series has learnt of its motion.
struct History {
  Anchors last = {};
  /// Without a grid: no motion.
  Anchors expected = {};
  int frames_unsearched = 0;

  /// After one more frame with these anchors.
  History then(Engine& engine, const Anchors& anchors) const;
};

}  // namespace calotype::dic
