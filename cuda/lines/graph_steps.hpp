// The affinity graph of the segments that have estimates. An item is two segments, or a sort key
// and an index, in the halves of a word.
#pragma once

#include "cuda/lines/line_search.hpp"
#include "cuda/lines/pencil.hpp"

namespace calotype::lines {

using Item = std::uint64_t;

CALOTYPE_SHARED Item item_of(std::uint32_t high, std::uint32_t low) {
  return Item{high} << 32 | low;
}
CALOTYPE_SHARED int high_of(Item item) { return static_cast<int>(item >> 32); }
CALOTYPE_SHARED int low_of(Item item) { return static_cast<int>(item & 0xFFFFFFFF); }

struct Affinity {
  Rays rays;
  const Estimate* estimates;
  float angle_weight;

  /// Minus the log of it: from the angle between two estimates, and how far the ends of each lie
  /// from the other's line.
  CALOTYPE_SHARED float exponent(int a, int b) const {
    const ViewFrame& view_a = rays.views[rays.view_of(a)];
    const ViewFrame& view_b = rays.views[rays.view_of(b)];
    const Vec<float> shift = (view_b.centre - view_a.centre).as<float>();
    const Vec<float> ends[2][2] = {{rays.vec(Rays::first, a) * estimates[a].depths[0],
                                    rays.vec(Rays::second, a) * estimates[a].depths[1]},
                                   {shift + rays.vec(Rays::first, b) * estimates[b].depths[0],
                                    shift + rays.vec(Rays::second, b) * estimates[b].depths[1]}};
    const Vec<float> along[] = {unit(ends[0][1] - ends[0][0]), unit(ends[1][1] - ends[1][0])};
    const float angle =
        angle_weight * float_atan2(norm(cross(along[0], along[1])), abs(dot(along[0], along[1])));
    float worst = angle * angle;
    CALOTYPE_FOR(k, 0, 4) {
      const int own = k / 2;
      const Vec<float> off = cross(ends[own][k % 2] - ends[1 - own][0], along[1 - own]);
      const float sigma =
          (own == 0 ? view_a : view_b).sigma * estimates[own == 0 ? a : b].depths[k % 2];
      worst = max(worst, dot(off, off) / (2 * sigma * sigma));
    }
    return worst;
  }
};

/// A segment is tried against its links, their collinear partners, and its own.
struct Proposals {
  MatchJob job;
  /// Null without collinearity.
  const Row* partners;

  template <class Visit>
  CALOTYPE_SHARED void each(int segment, const Visit& visit) const {
    if (!(job.estimates[segment].score > 0)) return;
    const auto offer = [&](int other) {
      if (job.estimates[other].score > 0) visit(other);
    };
    const auto offer_partners = [&](int of, int first) {
      const Row* rows = partners + std::int64_t{of} * SearchJob::most_found;
      for (int k = 0; partners != nullptr && k < SearchJob::most_found && rows[k] != no_row; ++k)
        offer(first + rows[k]);
    };
    const int view = job.rays.view_of(segment);
    offer_partners(segment, job.rays.views[view].first);
    for (int pair = job.first_pair[view]; pair < job.first_pair[view + 1]; ++pair) {
      const int first = job.rays.views[job.pairs[pair].target].first;
      const Row* links = job.links_of(segment, pair - job.first_pair[view]);
      for (int k = 0; k < MatchJob::links_each && links[k] != no_row; ++k) {
        offer(first + links[k]);
        offer_partners(first + links[k], first);
      }
    }
  }
};

struct CountProposals {
  Proposals proposals;
  std::uint64_t* tallies;

  CALOTYPE_SHARED void operator()(std::int64_t segment) const {
    std::uint64_t count = 0;
    proposals.each(static_cast<int>(segment), [&](int) { ++count; });
    tallies[segment] = count;
  }
};

/// The later segment in the high half.
struct ListProposals {
  Proposals proposals;
  const std::uint64_t* offsets;
  Item* items;

  CALOTYPE_SHARED void operator()(std::int64_t index) const {
    const int segment = static_cast<int>(index);
    Item* item = items + offsets[segment];
    proposals.each(segment,
                   [&](int other) { *item++ = item_of(max(segment, other), min(segment, other)); });
  }
};

struct SwapHalves {
  const Item* source;
  Item* target;

  CALOTYPE_SHARED void operator()(std::int64_t index) const {
    target[index] = item_of(low_of(source[index]), high_of(source[index]));
  }
};

/// Of sorted items: a tally for the first of each run, if its affinity is over a half.
struct WeighProposals {
  Affinity affinity;
  const Item* items;
  float* weights;
  std::uint64_t* tallies;

  CALOTYPE_SHARED void operator()(std::int64_t index) const {
    const Item item = items[index];
    const bool repeated = index > 0 && items[index - 1] == item;
    weights[index] = repeated ? 0 : ::expf(-affinity.exponent(high_of(item), low_of(item)));
    tallies[index] = weights[index] > 0.5F ? 1 : 0;
  }
};

struct KeepEdges {
  const Item* items;
  const float* all_weights;
  const std::uint64_t* offsets;
  Item* edges;
  float* weights;

  CALOTYPE_SHARED void operator()(std::int64_t index) const {
    if (offsets[index + 1] == offsets[index]) return;
    edges[offsets[index]] = items[index];
    weights[offsets[index]] = all_weights[index];
  }
};

/// Keys that sort the strongest first. Weights that differ in rounding alone get the same.
struct RankEdges {
  const float* weights;
  Item* keys;

  CALOTYPE_SHARED void operator()(std::int64_t index) const {
    const auto bits = std::bit_cast<std::uint32_t>(weights[index]);
    keys[index] =
        item_of((0x3F800000 - min(bits, 0x3F800000U)) >> 14, static_cast<std::uint32_t>(index));
  }
};

struct GatherEdges {
  const Item* keys;
  const Item* edges;
  Item* ranked;

  CALOTYPE_SHARED void operator()(std::int64_t index) const {
    ranked[index] = edges[low_of(keys[index])];
  }
};

}  // namespace calotype::lines
