// Anchors are a sparse grid of large subsets. They find the motion, however large, and all other
// subsets start from them.
#pragma once

#include <optional>

#include "calotype/domain.hpp"

#include "host/dic/matcher.hpp"
#include "host/dic/seed_search.hpp"

namespace calotype::dic {

/// Both corners belong to it.
struct Box {
  int x0, y0, x1, y1;
};

/// What a plan keeps for all its series.
struct Toolkit {
  Toolkit(Engine& engine, double prefilter, bool quintic);

  Executor executor;
  ImageStages stages;
  Preparation preparation;
  SeedSearch search;
};

struct Anchors {
  DicGrid grid = {};
  MatchTable table = {};
  MatchTable host_table = {};
  int trusted = 0;
  /// Those with a pattern and a place in the frame, and of them those with no match or a poor one.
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
  /// The share of the textured that match at least so well.
  double share_above(double zncc, double most_misfit) const;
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

class AnchorFinder {
 public:
  /// The anchors cover `region`, and are at least `subset` wide. `mask` may be null.
  AnchorFinder(const Toolkit& tools, const Array& image, const Bordered* mask, const Box& region,
               int subset);

  const ReferencePlanes& reference() const { return levels_.front(); }

  Anchors find(Frame& frame, const History& history);

 private:
  const ReferencePlanes& planes(int level);
  Matcher matcher(int level, Frame& frame);
  Anchors tally(const Matcher& matcher, int level) const;
  /// Completes a level from the coarser one, the expected motion and the search, in that order.
  Anchors complete(Matcher& matcher, int level, Frame& frame, const Anchors& coarser,
                   const History& history);
  Anchors search(Matcher& matcher, int level, Frame& frame, Anchors anchors);
  /// A weave or a grid also matches a period away, only less well. This tries the other places.
  Anchors try_rivals(Matcher& matcher, Frame& frame, const Anchors& anchors);
  void solve_from(Matcher& matcher, const std::vector<int>& seeds,
                  const std::vector<std::vector<Affine>>& starts) const;

  const Toolkit& tools_;
  Pyramid pyramid_;
  std::optional<Pyramid> weights_;
  std::deque<ReferencePlanes> levels_;
  bool masked_;
  Box region_;
  int subset_;
  int top_level_ = 0;
};

}  // namespace calotype::dic
