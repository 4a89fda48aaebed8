// Putting linked nodes in order by pointer jumping (Wyllie 1979), in O(log length) rounds.
#pragma once

#include <cstdint>

#include "cuda/common/halves.hpp"
#include "runtime/host_device.hpp"

namespace calotype {

/// Nodes with up to two links each, which thus form paths and loops.
///
/// A dart is a node and a way to leave it: 2 * node + 1 forwards, 2 * node backwards. Neighbours
/// need not agree on which way is forwards.
struct ChainLinks {
  static constexpr std::int32_t none = -1;

  /// For each dart, the dart that carries on from the node which it leads to, or `none`.
  const std::int32_t* next;
  /// Each node's name in the result: a permutation of the numbers below `count`. The node with a
  /// chain's lowest name is its leader.
  const std::int32_t* names;
  std::int32_t count;

  /// The dart under its node's name. The least along a walk tells leader and direction.
  CALOTYPE_SHARED std::int32_t named(std::int32_t dart) const {
    return 2 * names[dart >> 1] + (dart & 1);
  }
};

/// What a leader adds to the prefix sum that places the chains: one chain, and its size.
CALOTYPE_SHARED std::uint64_t chain_tally(std::uint32_t size) { return join_halves(1, size); }

/// Where chains are written. See Chains (host/common/chains.hpp).
struct ChainTable {
  std::int32_t* members;
  std::int32_t* starts;
  std::uint8_t* closed;

  /// Enters the chain that has this sum of tallies before it.
  CALOTYPE_SHARED void enter(std::uint64_t offset, std::int32_t size, bool is_loop) const {
    const std::uint32_t chain = high_half(offset);
    if (chain == 0) starts[0] = 0;
    starts[chain + 1] = low_half(offset) + size;
    closed[chain] = static_cast<std::uint8_t>(is_loop);
  }
};

/// A stretch of the walk that starts with some dart.
struct alignas(16) Span {
  std::int32_t next;        ///< The dart after it; none once a path has ended.
  std::uint32_t size;       ///< In nodes. On a loop it grows without meaning.
  std::int32_t lowest;      ///< The least of its named darts.
  std::uint32_t to_lowest;  ///< The steps until that is first met.
};

struct StartSpans {
  ChainLinks links;
  Span* spans;

  CALOTYPE_SHARED void operator()(std::int64_t dart) const {
    spans[dart] = {links.next[dart], 1, links.named(dart), 0};
  }
};

/// Makes each span `factor` times as long.
struct ExtendSpans {
  const Span* spans;
  int factor;
  Span* longer;

  CALOTYPE_SHARED void operator()(std::int64_t dart) const {
    Span span = spans[dart];
    for (int joined = 1; joined < factor && span.next != ChainLinks::none; ++joined) {
      const Span more = spans[span.next];
      if (more.lowest < span.lowest) {
        span.lowest = more.lowest;
        span.to_lowest = span.size + more.to_lowest;
      }
      span.next = more.next;
      span.size += more.size;
    }
    longer[dart] = span;
  }
};

struct ChainPlace {
  std::int32_t leader;
  std::uint32_t rank;
  std::uint32_t size;  ///< Right only at the leader.
  bool is_loop;
};

/// Reads a node's place off its two spans, once they cover its whole chain.
CALOTYPE_SHARED ChainPlace place_of(const ChainLinks& links, const Span* spans, std::int64_t node) {
  const Span ahead = spans[2 * node + 1];
  const Span behind = spans[2 * node];
  const bool leader_is_ahead = ahead.lowest >> 1 <= behind.lowest >> 1;
  const std::int32_t lowest = leader_is_ahead ? ahead.lowest : behind.lowest;
  const Span to_start = leader_is_ahead == ((lowest & 1) == 1) ? behind : ahead;
  if (ahead.next == ChainLinks::none) {
    return {lowest >> 1, to_start.size - 1, ahead.size + behind.size - 1, false};
  }
  return {lowest >> 1, to_start.to_lowest, spans[links.next[2 * node + 1]].to_lowest + 1, true};
}

struct TallyChains {
  ChainLinks links;
  const Span* spans;
  std::uint64_t* tallies;  ///< By name.

  CALOTYPE_SHARED void operator()(std::int64_t node) const {
    const ChainPlace place = place_of(links, spans, node);
    const std::int32_t name = links.names[node];
    tallies[name] = place.leader == name && place.size > 1 ? chain_tally(place.size) : 0;
  }
};

struct ListChains {
  ChainLinks links;
  const Span* spans;
  const std::uint64_t* offsets;  ///< By name.
  ChainTable table;

  CALOTYPE_SHARED void operator()(std::int64_t node) const {
    const ChainPlace place = place_of(links, spans, node);
    const std::uint64_t offset = offsets[place.leader];
    if (offsets[place.leader + 1] == offset) return;
    const std::int32_t name = links.names[node];
    table.members[low_half(offset) + place.rank] = name;
    if (place.leader == name) table.enter(offset, place.size, place.is_loop);
  }
};

}  // namespace calotype
