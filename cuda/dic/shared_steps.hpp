// The steps on points of the shared-warp engine. Between passes a site's start is its present map.
#pragma once

#include "cuda/common/atomics.hpp"
#include "cuda/dic/verdict.hpp"

namespace calotype::dic {

/// Window sums, a plane of the grid for each.
struct SumPlanes {
  const float* values;
  std::int64_t stride;

  CALOTYPE_SHARED const float* at(int sum, int index) const {
    return values + sum * stride + index;
  }
};

/// Planes of the sites' x and y.
struct PlaceSites {
  Sites sites;
  float* places;

  CALOTYPE_SHARED void operator()(std::int64_t index) const {
    const Pixel centre = sites.centre(static_cast<int>(index));
    places[index] = centre.x;
    places[sites.count + index] = centre.y;
  }
};

/// The displacement at the sites, and on a rim of nodes round them that covers their subsets.
struct Nodes {
  float* values;
  int rim;
  int columns, rows;

  /// Of the site in column i and row j.
  CALOTYPE_SHARED float& at(int c, int i, int j) const {
    return values[(std::int64_t{c} * rows + j + rim) * columns + i + rim];
  }
};

struct FillNodes {
  DicGrid grid;
  Matches matches;
  /// About the origin of the image. It stands in where a site has no start.
  Affine trend;
  Nodes nodes;

  CALOTYPE_SHARED void operator()(std::int64_t entry) const {
    const int i = static_cast<int>(entry) % nodes.columns - nodes.rim;
    const int j = static_cast<int>(entry) / nodes.columns - nodes.rim;
    const int column = max(0, min(i, grid.columns - 1));
    const int row = max(0, min(j, grid.rows - 1));
    const int index = row * grid.columns + column;
    CALOTYPE_FOR(c, 0, 2) {
      float value = matches.term(Matches::start, c, 0, index);
      if (i != column || j != row) {
        value = matches.load<2>(Matches::start, index)
                    .at(c, (i - column) * grid.step, (j - row) * grid.step);
      }
      nodes.at(c, i, j) = abs(value) < 1e6F
                              ? value
                              : trend.at(c, grid.left + i * grid.step, grid.top + j * grid.step);
    }
  }
};

/// With h the frame warped by d, a subset's map is the fit of d over the subset, weighted as H is,
/// composed with the inverse of the IC-GN step from h. The note gets how far that moved it.
template <int Order>
struct SolveShared {
  /// MatchSums of h, and then the sums of J (grad f . (d - trend)).
  static constexpr int sums = MatchSums<float, Order>::count + 2 * terms_of(Order);

  Sites sites;
  Matches matches;
  SumPlanes pattern_sums;
  SumPlanes warped_sums;
  SumPlanes places;
  Affine trend;

  template <class T, class Load, class Store>
  CALOTYPE_SHARED void solve(int index, const Load& load, const Store& store) const {
    using Map = Warp<T, Order>;
    const auto pattern =
        sums_from<PatternSums<T, Order>>([&](int k) { return load(pattern_sums.at(k, index)); });
    const auto warped =
        sums_from<MatchSums<T, Order>>([&](int k) { return load(warped_sums.at(k, index)); });
    const NormalEquations<T, Order> equations(pattern);
    const Comparison<T, Order> comparison(pattern, warped);
    const Map detail = equations.solve(Map::from([&](int c, int k) {
      return load(warped_sums.at(warped.count + c * Map::terms + k, index));
    }));
    const Map plane =
        trend.as<T, Order>().moved(load(places.at(0, index)), load(places.at(1, index)));
    const Map warp =
        compose(Map::from([&](int c, int k) { return plane.of[c][k] + detail.of[c][k]; }),
                equations.solve(comparison.pull).inverse());

    const auto term = [&](int c, int k) { return &matches.term(Matches::start, c, k, index); };
    const Map before = Map::from([&](int c, int k) { return load(term(c, k)); });
    const T change = warp.distance(before, sites.radius());
    const T sigma_u = equations.sigma(0, warp, comparison.zncc);
    const T sigma_v = equations.sigma(1, warp, comparison.zncc);
    // The last two: far from the image's grey level, float sums have lost the subset's contrast.
    const auto sound = comparison.zncc > T(least_guiding_zncc) && change < T(2) &&
                       sigma_u + sigma_v < T(0.2F) && equations.condition() > T(1e-3F) &&
                       pattern.spread() > T(2e-3F) * pattern.squares() &&
                       comparison.spread > T(2e-3F) * warped.squares();
    CALOTYPE_FOR(c, 0, 2) {
      CALOTYPE_FOR(k, 0, Map::terms)
      store(select(sound, warp.of[c][k], before.of[c][k]), term(c, k));
    }
    store(select(sound, change, T(not_a_number())), &matches.value(Matches::note, index));
    store(comparison.zncc, &matches.value(Matches::zncc, index));
    store(sigma_u, &matches.value(Matches::sigma_u, index));
    store(sigma_v, &matches.value(Matches::sigma_v, index));
  }

  CALOTYPE_SHARED void operator()(std::int64_t index) const {
    solve<float>(
        static_cast<int>(index), [](const float* source) { return *source; },
        [](float value, float* target) { *target = value; });
  }
};

/// Counts, of every `every`-th site, those that another pass might settle.
struct CountUnsettled {
  Matches matches;
  int every;
  float settled;
  std::uint64_t* count;

  CALOTYPE_SHARED void operator()(std::int64_t entry) const {
    const int index = static_cast<int>(entry) * every;
    if (matches.work[index] != Work::closed && matches.value(Matches::note, index) >= settled) {
      count_up(count);
    }
  }
};

/// Accepts a site's map, or leaves it pending for the exact engine.
template <int Order>
struct JudgeShared {
  /// The shared warp stands in for a subset's own only while the two are this near, in pixels rms.
  static constexpr float most_departure = 0.1F;

  Sites sites;
  Matches matches;
  SumPlanes pattern_sums;
  Nodes nodes;
  Plane frame;
  Criteria criteria;
  float settled;

  CALOTYPE_SHARED void operator()(std::int64_t entry) const {
    const int index = static_cast<int>(entry);
    const float zncc = matches.value(Matches::zncc, index);
    matches.value(Matches::zncc, index) = not_a_number();
    if (matches.work[index] == Work::closed || sites.cut(index) != nullptr) return;
    const Texture texture(
        sums_from<PatternSums<float, Order>>([&](int k) { return *pattern_sums.at(k, index); }));
    const Warp<float, Order> warp = matches.load<Order>(Matches::start, index);
    if (texture.energy == 0 || texture.pixels < criteria.least_pixels) {
      matches.status[index] = texture.status(criteria);
      matches.work[index] = Work::closed;
      return;
    }
    // Backgrounds are large, and not worth the exact engine's time.
    if (!is_number(warp.of[0][0]) || (texture.looks_like_noise() && zncc < 0.3F)) {
      const DicStatus barred = texture.status(criteria);
      matches.status[index] = barred == DicStatus::ok ? texture.unmatched() : barred;
      matches.work[index] = Work::idle;
      return;
    }
    const Attempt attempt{
        zncc, max(matches.value(Matches::sigma_u, index), matches.value(Matches::sigma_v, index)),
        matches.value(Matches::note, index) < settled,
        sites.lands_in(frame, sites.centre(index), warp), false};
    const Verdict verdict = judge(texture, attempt, 2 * warp.terms, criteria);
    if (verdict.status != DicStatus::ok || texture.status(criteria) != DicStatus::ok ||
        departs(index, warp)) {
      return;
    }
    matches.store(Matches::result, index, warp);
    matches.value(Matches::zncc, index) = zncc;
    matches.status[index] = DicStatus::ok;
    matches.work[index] = Work::idle;
    matches.round[index] = 1;
  }

 private:
  CALOTYPE_SHARED bool departs(int index, const Warp<float, Order>& warp) const {
    const int step = sites.grid.step;
    const int reach = max((3 * sites.side + 4 * step) / (8 * step), 1);
    const int column = index % sites.grid.columns;
    const int row = index / sites.grid.columns;
    float sum = 0;
    CALOTYPE_FOR(k, 0, 9) {
      const int i = (k % 3 - 1) * reach;
      const int j = (k / 3 - 1) * reach;
      CALOTYPE_FOR(c, 0, 2) {
        const float gap = nodes.at(c, column + i, row + j) - warp.at(c, i * step, j * step);
        sum += gap * gap;
      }
    }
    return !(sum < 9 * most_departure * most_departure);
  }
};

}  // namespace calotype::dic
