// Steps that give subsets their starts, from matches that are trusted.
#pragma once

#include "cuda/common/atomics.hpp"
#include "cuda/dic/matches.hpp"

namespace calotype::dic {

/// The statuses that stand for a whole series.
struct BarSites {
  Sites sites;
  /// The mask, or without an origin only the reference's size.
  Plane mask;
  DicStatus* barred;

  CALOTYPE_SHARED void operator()(std::int64_t index) const {
    const auto [x, y] = sites.centre(static_cast<int>(index));
    const bool off_mask = mask.origin != nullptr && mask.holds(x, y) && *mask.at(x, y) == 0;
    const bool inside = mask.holds(x + sites.first(), y + sites.first()) &&
                        mask.holds(x + sites.last(), y + sites.last());
    barred[index] = off_mask ? DicStatus::masked : inside ? DicStatus::ok : DicStatus::outside;
  }
};

/// Trusted matches on a grid, on an image `scale` times as large as the sites'.
struct Guides {
  DicGrid grid;
  Matches matches;
  float scale;

  /// Where a site lies, in steps of the grid.
  CALOTYPE_SHARED float column_of(Pixel site) const {
    return (site.x * scale - grid.left) / grid.step;
  }
  CALOTYPE_SHARED float row_of(Pixel site) const { return (site.y * scale - grid.top) / grid.step; }

  /// Calls visit(index, i, j) for the trusted ones within `reach` steps of the nearest.
  template <class Visit>
  CALOTYPE_SHARED void each_near(Pixel site, int reach, const Visit& visit) const {
    const int column = nearest(column_of(site), grid.columns);
    const int row = nearest(row_of(site), grid.rows);
    for (int j = max(row - reach, 0); j <= min(row + reach, grid.rows - 1); ++j) {
      for (int i = max(column - reach, 0); i <= min(column + reach, grid.columns - 1); ++i) {
        if (matches.is_trusted(j * grid.columns + i)) visit(j * grid.columns + i, i, j);
      }
    }
  }

  template <int Order>
  CALOTYPE_SHARED Warp<float, Order> guess(int i, int j, Pixel site) const {
    return matches.load<Order>(Matches::result, j * grid.columns + i)
        .moved(site.x * scale - (grid.left + i * grid.step),
               site.y * scale - (grid.top + j * grid.step))
        .scaled(1 / scale);
  }

  CALOTYPE_SHARED static int nearest(float place, int count) {
    return max(0, min(static_cast<int>(2 * place + 1) / 2, count - 1));
  }
};

/// Starts each site from the guides round it, or without guides from no motion.
struct StartSites {
  Sites sites;
  Matches matches;
  Guides guides;
  int reach;
  /// Whether these are the sites' first starts. Else sites that have the same match are left.
  bool first;
  /// For first starts. May be null.
  const DicStatus* barred;

  CALOTYPE_SHARED void operator()(std::int64_t entry) const {
    const int index = static_cast<int>(entry);
    bool vouched = false;
    const Affine start =
        guides.grid.columns == 0 ? Affine::identity() : blend(sites.centre(index), vouched);
    if (first) {
      const DicStatus status = barred != nullptr ? barred[index] : DicStatus::ok;
      matches.status[index] = status == DicStatus::ok ? DicStatus::low_correlation : status;
      matches.work[index] = status == DicStatus::ok ? Work::idle : Work::closed;
      matches.round[index] = 0;
      matches.value(Matches::zncc, index) = not_a_number();
    } else {
      const auto slot = matches.is_trusted(index) ? Matches::result : Matches::start;
      if (!is_number(start.of[0][0]) ||
          start.distance(matches.load<1>(slot, index), sites.radius() / 2) < 0.5F) {
        return;
      }
    }
    matches.store(Matches::start, index, start);
    if (matches.work[index] != Work::closed) {
      matches.work[index] = vouched ? Work::vouched : Work::pending;
    }
  }

 private:
  /// The nearest guide's map, smoothed with those of the cell's corners that agree with it.
  CALOTYPE_SHARED Affine blend(Pixel site, bool& vouched) const {
    const float column = guides.column_of(site);
    const float row = guides.row_of(site);
    Pixel best{-1, -1};
    float least = __builtin_huge_valf();
    const auto consider = [&](int, int i, int j) {
      const float distance = (i - column) * (i - column) + (j - row) * (j - row);
      if (distance < least) {
        least = distance;
        best = {i, j};
      }
    };
    guides.each_near(site, 0, consider);
    const int columns = guides.grid.columns;
    vouched = best.x >= 0 && guides.matches.value(Matches::zncc, best.y * columns + best.x) > 0.85F;
    if (best.x < 0) guides.each_near(site, reach, consider);
    if (best.x < 0) return Affine::from([](int, int) { return not_a_number(); });

    const Affine nearest = guides.guess<1>(best.x, best.y, site);
    Affine sum = nearest;
    float total = 0;
    CALOTYPE_FOR(corner, 0, 4) {
      const int i = static_cast<int>(column) + corner % 2;
      const int j = static_cast<int>(row) + corner / 2;
      const float weight = max(1 - abs(i - column), 0.0F) * max(1 - abs(j - row), 0.0F);
      if (i < 0 || j < 0 || i >= columns || j >= guides.grid.rows || weight == 0 ||
          !guides.matches.is_trusted(j * columns + i)) {
        continue;
      }
      const Affine other = guides.guess<1>(i, j, site);
      if (abs(other.of[0][0] - nearest.of[0][0]) + abs(other.of[1][0] - nearest.of[1][0]) > 2)
        continue;
      total += weight;
      const float share = weight / total;
      sum = Affine::from(
          [&](int c, int k) { return sum.of[c][k] + share * (other.of[c][k] - sum.of[c][k]); });
    }
    return sum;
  }
};

/// Lists, in no order, the sites that another start might help.
struct ListOpenSites {
  Matches matches;
  std::int32_t* indices;
  std::uint64_t* count;

  CALOTYPE_SHARED void operator()(std::int64_t index) const {
    if (matches.work[index] != Work::closed && matches.status[index] != DicStatus::ok) {
      indices[count_up(count)] = static_cast<std::int32_t>(index);
    }
  }
};

/// One round of the reliability guide: a site starts again from its best neighbour with news.
struct RestartSites {
  Sites sites;
  Matches matches;
  /// Null stands for all.
  const std::int32_t* indices;
  Guides guides;
  /// Guides from before this round have been offered already.
  int since;
  std::uint64_t* count;

  CALOTYPE_SHARED void operator()(std::int64_t entry) const {
    const int index = indices != nullptr ? indices[entry] : static_cast<int>(entry);
    if (matches.work[index] == Work::closed) return;
    const Pixel site = sites.centre(index);
    const bool trusted = matches.is_trusted(index);
    // A match is doubted only by one with half its residual.
    float best = trusted ? (1 + matches.value(Matches::zncc, index)) / 2 : 0;
    Warp<float, 2> start{};
    bool found = false;
    guides.each_near(site, 1, [&](int guide, int i, int j) {
      const float zncc = guides.matches.value(Matches::zncc, guide);
      if (guides.matches.round[guide] < since || zncc <= best) return;
      const Warp<float, 2> guess = guides.guess<2>(i, j, site);
      const auto is_near = [&](Matches::Slot slot, float limit) {
        return guess.distance(matches.load<2>(slot, index), sites.radius() / 2) < limit;
      };
      if (is_near(Matches::start, 0.5F) || (trusted && is_near(Matches::result, 1.5F))) return;
      best = zncc;
      start = guess;
      found = true;
    });
    if (!found) return;
    matches.store(Matches::start, index, start);
    matches.work[index] = Work::pending;
    count_up(count);
  }
};

}  // namespace calotype::dic
