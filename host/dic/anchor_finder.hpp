// Solves the anchors of a frame: from the expected motion, through a pyramid, or by a search.
#pragma once

#include "host/dic/anchors.hpp"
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
