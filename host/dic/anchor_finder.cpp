#include "host/dic/anchor_finder.hpp"

#include <algorithm>

#include "kernels/dic.hpp"
#include "runtime/median.hpp"

namespace calotype::dic {
namespace {

constexpr int least_subset = 31;
constexpr int coarse_subset = 21;
constexpr float least_evidence = 9;
/// The best of a search's many trials is good by chance more often.
constexpr float least_searched_evidence = 18;
/// Templates times pixels, if every anchor is in doubt.
constexpr double search_budget = 64e6;

bool is_doubtful(const Matches& matches, int index, int level) {
  return is_textured(matches, index) &&
         (!matches.is_trusted(index) ||
          (level == 0 && matches.value(Matches::zncc, index) < 0.85F));
}

/// Up to 3 x 3 trusted ones, round the one with the strongest pattern, which comes first.
std::vector<int> choose_cluster(const Anchors& anchors) {
  const Guides guides{anchors.grid, anchors.host_table.matches(), 1};
  const auto strength = [&](int index) {
    return guides.matches.is_trusted(index) ? guides.matches.value(Matches::note, index) : -1;
  };
  int best = 0;
  for (int index = 1; index < anchors.count(); ++index)
    best = strength(index) > strength(best) ? index : best;
  std::vector<int> seeds{best};
  guides.each_near(centre_of(anchors.grid, best), 1, [&](int index, int, int) {
    if (index != best) seeds.push_back(index);
  });
  return seeds;
}

std::vector<Pixel> places_of(const Anchors& anchors, const std::vector<int>& seeds) {
  std::vector<Pixel> places(seeds.size());
  std::ranges::transform(seeds, places.begin(),
                         [&](int seed) { return centre_of(anchors.grid, seed); });
  return places;
}

/// Sites `step` apart, centred on the range from `first` to `last` or as near as fits the image.
std::pair<int, int> spread_over(int first, int last, int size, int side, int step) {
  const int least = side / 2 + (size > side + 1 ? 1 : 0);
  const int most = std::max(size - (side - side / 2) - 1, least);
  first = std::clamp(first - step / 2, least, most);
  last = std::clamp(last + step / 2, least, most);
  return {first + (last - first) % step / 2, (last - first) / step + 1};
}

/// Well spread, from the better half by the strength of their patterns.
std::vector<int> choose_seeds(const Anchors& anchors, int level, int count) {
  const Matches matches = anchors.host_table.matches();
  std::vector<int> open;
  for (int index = 0; index < anchors.count(); ++index) {
    if (anchors.trusted == 0 ? matches.work[index] != Work::closed
                             : is_doubtful(matches, index, level)) {
      open.push_back(index);
    }
  }
  if (std::ssize(open) <= count) return open;
  std::ranges::sort(
      open, {}, [&](int index) { return std::pair(-matches.value(Matches::note, index), index); });
  open.resize(std::max<std::size_t>(open.size() / 2, count));
  std::ranges::sort(open);
  std::vector<int> seeds(count);
  for (int k = 0; k < count; ++k) seeds[k] = open[open.size() * (2 * k + 1) / (2 * count)];
  return seeds;
}

}  // namespace

Toolkit::Toolkit(Engine& engine, double prefilter, bool quintic)
    : executor(engine, kernels::dic_subsets),
      stages(engine),
      preparation(stages, prefilter, quintic),
      search(engine) {}

AnchorFinder::AnchorFinder(const Toolkit& tools, const Array& image, const Bordered* mask,
                           const Box& region, int subset)
    : tools_(tools),
      pyramid_(tools.stages, image, 1, tools.preparation.blur),
      levels_{tools.stages.reference(pyramid_.level(0), mask, 0, true)},
      masked_(mask != nullptr),
      region_(region) {
  const auto [least, most] = std::minmax({reference().width, reference().height});
  subset_ =
      std::min(std::max(subset, least_subset), std::max(least * 2 / 3, std::min(subset, least)));
  while (least >> (top_level_ + 1) >= 48 && most >> top_level_ > 160) ++top_level_;
}

Anchors AnchorFinder::find(Frame& frame, const History& history) {
  Matcher finest = matcher(0, frame);
  finest.start(history.expected.guides(), 2);
  finest.solve();
  const bool settled = finest.spread(true, 2);
  Anchors anchors = tally(finest, 0);
  // What stays in doubt is looked for again now and then: it may only have been hidden.
  const int usual = history.frames_unsearched < 8 ? history.last.doubtful : 0;
  const bool whole = settled && anchors.trusted > history.last.trusted / 2 &&
                     anchors.doubtful <= usual + 0.03 * anchors.textured;
  if (!whole) {
    Anchors coarser;
    for (int level = top_level_; level > 0; --level) {
      Matcher coarse = matcher(level, frame);
      coarser = complete(coarse, level, frame, coarser, history);
    }
    anchors = complete(finest, 0, frame, coarser, history);
  }
  if (anchors.trusted > 0 && (!whole || anchors.misfit > 1.5 * history.last.misfit)) {
    anchors = try_rivals(finest, frame, anchors);
  }
  anchors.searched = !whole;
  return anchors;
}

Anchors AnchorFinder::try_rivals(Matcher& matcher, Frame& frame, const Anchors& anchors) {
  const Matches matches = anchors.host_table.matches();
  const std::vector<int> seeds = choose_cluster(anchors);
  const std::vector<Pixel> places = places_of(anchors, seeds);
  auto starts = tools_.search.run_near(matches.load<1>(Matches::result, seeds[0]), places[0],
                                       reference(), frame.spline(0), places);
  std::size_t rivalled = 0;
  for (std::size_t k = 0; k < seeds.size(); ++k) {
    std::erase_if(starts[k], [&](const Affine& start) {
      return start.distance(matches.load<1>(Matches::result, seeds[k]), 0) < 3;
    });
    rivalled += starts[k].empty() ? 0 : 1;
  }
  if (2 * rivalled <= seeds.size()) return anchors;
  solve_from(matcher, seeds, starts);
  Anchors best = tally(matcher, 0);
  best.repeats = true;
  return best;
}

void AnchorFinder::solve_from(Matcher& matcher, const std::vector<int>& seeds,
                              const std::vector<std::vector<Affine>>& starts) const {
  for (std::size_t rank = 0; rank < SeedSearch::candidates; ++rank) {
    const MatchTable seeded = matcher.table().download(tools_.stages.engine());
    for (std::size_t k = 0; k < seeds.size(); ++k) {
      if (rank >= starts[k].size()) continue;
      seeded.matches().store(Matches::start, seeds[k], starts[k][rank]);
      seeded.matches().work[seeds[k]] = Work::pending;
    }
    matcher.solve_seeds(seeded, least_searched_evidence);
  }
  matcher.spread(true);
}

const ReferencePlanes& AnchorFinder::planes(int level) {
  if (masked_ && !weights_) {
    const Plane plane = reference().plane();
    const View weights(plane.origin, DType::f32, {plane.height, plane.width}, {plane.pitch, 1},
                       reference().planes.location());
    weights_.emplace(tools_.stages, Array(weights, nullptr), 1);
  }
  while (std::ssize(levels_) <= level) {
    const int next = static_cast<int>(levels_.size());
    levels_.push_back(tools_.stages.reference(
        pyramid_.level(next), masked_ ? &weights_->level(next) : nullptr, 0.8F, false));
  }
  return levels_[level];
}

Matcher AnchorFinder::matcher(int level, Frame& frame) {
  const ReferencePlanes& reference = planes(level);
  const int side = level == 0 ? subset_ : coarse_subset;
  const auto grid_at = [&](int step) {
    const auto [left, columns] =
        spread_over(region_.x0 >> level, region_.x1 >> level, reference.width, side, step);
    const auto [top, rows] =
        spread_over(region_.y0 >> level, region_.y1 >> level, reference.height, side, step);
    return DicGrid{left, top, step, columns, rows};
  };
  DicGrid grid = grid_at(side);
  if (grid.columns * grid.rows < 100) grid = grid_at(side / 2);
  const Criteria criteria{.tolerance = 0.1F,
                          .iterations = 20,
                          .min_zncc = least_guiding_zncc,
                          .least_evidence = least_evidence,
                          .least_pixels = std::max(side * side / 10.0F, 20.0F)};
  return {tools_.executor,
          {reference.plane(),
           plane_of(frame.spline(level)),
           frame.is_quintic(level),
           {grid, nullptr, grid.columns * grid.rows, side},
           1,
           criteria}};
}

Anchors AnchorFinder::tally(const Matcher& matcher, int level) const {
  Anchors anchors{matcher.task().sites.grid, matcher.table(),
                  matcher.table().download(tools_.stages.engine())};
  const Matches matches = anchors.host_table.matches();
  std::vector<double> misfits;
  std::vector<double> strengths;
  for (int index = 0; index < anchors.count(); ++index) {
    if (matches.is_trusted(index)) {
      misfits.push_back(matches.value(Matches::misfit, index));
      strengths.push_back(matches.value(Matches::note, index));
    }
    anchors.textured += int{is_textured(matches, index)};
    anchors.doubtful += int{is_doubtful(matches, index, level)};
  }
  anchors.trusted = static_cast<int>(misfits.size());
  if (misfits.empty()) return anchors;
  anchors.misfit = median(std::move(misfits));
  anchors.strength = median(std::move(strengths));
  return anchors;
}

Anchors AnchorFinder::complete(Matcher& matcher, int level, Frame& frame, const Anchors& coarser,
                               const History& history) {
  const auto attempt = [&](const Guides& guides, int reach) {
    matcher.start(guides, reach);
    matcher.solve();
  };
  if (coarser.trusted > 0) attempt(coarser.guides(0.5F), 4);
  if (level > 0 && coarser.trusted <= coarser.doubtful * 4) {
    attempt(history.expected.guides(static_cast<float>(1 << level)), 2 << level);
  }
  matcher.spread(true);
  return search(matcher, level, frame, tally(matcher, level));
}

Anchors AnchorFinder::search(Matcher& matcher, int level, Frame& frame, Anchors anchors) {
  const ReferencePlanes& reference = planes(level);
  for (int tier = 0; tier < SeedSearch::tiers; ++tier) {
    // At a coarse level holes and edges spoil many anchors.
    const double doubt =
        anchors.trusted == 0 ? 1 : anchors.doubtful / std::max<double>(anchors.textured, 1);
    if (doubt < (tier == 2 ? 0.9 : level == 0 ? 0.05 : 0.25)) break;
    const std::vector<int> seeds = choose_seeds(
        anchors, level,
        SeedSearch::seeds_within(tier, std::int64_t{reference.width} * reference.height,
                                 doubt * search_budget));
    if (seeds.empty()) break;
    solve_from(matcher, seeds,
               tools_.search.run(tier, reference, frame.level(level), places_of(anchors, seeds)));
    anchors = tally(matcher, level);
  }
  return anchors;
}

}  // namespace calotype::dic
