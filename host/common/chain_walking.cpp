#include <algorithm>
#include <atomic>

#include "cuda/common/compaction_steps.hpp"
#include "host/common/chains.hpp"

namespace calotype {
namespace {

constexpr auto relaxed = std::memory_order_relaxed;

/// Lists each chain as soon as it is found, while its links are in cache. Threads that meet on a
/// chain may both measure it; the one that claims its leader lists it.
struct ChainFinder {
  struct Listing {
    std::uint32_t begin : 31;  ///< In `members`.
    std::uint32_t closed : 1;
  };
  struct Walk {
    std::int32_t last;     ///< The dart that has no next, or that leads back to the first.
    std::uint32_t size;    ///< In nodes.
    std::uint64_t lowest;  ///< The least named dart, joined with that dart itself.
  };

  ChainLinks links;
  std::uint8_t* visited;
  std::uint64_t* tallies;  ///< By the leader's name.
  Listing* listings;       ///< Likewise.
  std::int32_t* members;   ///< The chains, in the order in which they were claimed.
  std::atomic<std::uint32_t>* member_count;

  void find_in(std::int32_t begin, std::int32_t end) const {
    for (std::int32_t node = begin; node < end; ++node) {
      if (std::atomic_ref(visited[node]).load(relaxed) == 0) find_from(node);
    }
  }

  void find_from(std::int32_t node) const {
    const Walk ahead = walk_from(2 * node + 1);
    if (links.next[ahead.last] != ChainLinks::none) {
      return list(high_half(ahead.lowest) >> 1, low_half(ahead.lowest) | 1, ahead.size);
    }
    const Walk behind = walk_from(2 * node);
    // The leader's dart as a walk ahead would meet it.
    const std::uint32_t lowest = std::min(high_half(ahead.lowest), high_half(behind.lowest) ^ 1);
    list(lowest >> 1, ((lowest & 1) == 1 ? behind.last : ahead.last) ^ 1,
         ahead.size + behind.size - 1);
  }

  Walk walk_from(std::int32_t first) const {
    const ChainLinks local = links;  // A store of a byte could alias the fields.
    Walk walk{first, 0, ~std::uint64_t{0}};
    std::int32_t dart = first;
    do {
      std::atomic_ref(visited[dart >> 1]).store(1, relaxed);
      walk = {dart, walk.size + 1, std::min(walk.lowest, join_halves(local.named(dart), dart))};
      dart = local.next[dart];
    } while (dart != ChainLinks::none && dart != first);
    return walk;
  }

  void list(std::uint32_t leader, std::int32_t dart, std::uint32_t size) const {
    if (std::atomic_ref(tallies[leader]).exchange(chain_tally(size), relaxed) != 0) return;
    const std::uint32_t begin = member_count->fetch_add(size, relaxed);
    for (std::uint32_t member = begin; member < begin + size; ++member) {
      members[member] = links.names[dart >> 1];
      dart = links.next[dart];
    }
    listings[leader] = {begin, dart != ChainLinks::none};
  }
};

}  // namespace

Chains trace_chains_by_walking(const Executor& executor, const ChainLinks& links) {
  const auto in_ranges = [&](const auto& task) {
    executor.engine().threads().parallel_ranges(links.count, executor.group_size(), task);
  };
  const auto visited = executor.buffer<std::uint8_t>(links.count);
  const auto tallies = executor.buffer<std::uint64_t>(links.count + 1);
  const auto listings = executor.buffer<ChainFinder::Listing>(links.count);
  const auto members = executor.buffer<std::int32_t>(links.count);
  std::atomic<std::uint32_t> member_count = 0;
  const ChainFinder finder{links,           visited.data(), tallies.data(),
                           listings.data(), members.data(), &member_count};

  executor.for_each(links.count, Clear<std::uint64_t>{tallies.data()});
  in_ranges([&](std::int64_t begin, std::int64_t end) {
    const std::int32_t* const next = links.next;
    std::uint8_t* const alone = visited.data();
    for (std::int64_t node = begin; node < end; ++node) {
      alone[node] =
          static_cast<std::uint8_t>((next[2 * node] & next[2 * node + 1]) == ChainLinks::none);
    }
  });
  in_ranges([&](std::int64_t begin, std::int64_t end) { finder.find_in(begin, end); });

  executor.prefix_sum(tallies.data(), links.count);
  Chains chains = Chains::allocate(executor, tallies.data() + links.count);
  const ChainTable table = chains.table();
  in_ranges([&](std::int64_t begin, std::int64_t end) {
    const std::uint64_t* const offsets = tallies.data();
    for (std::int64_t name = begin; name < end; ++name) {
      const std::uint32_t size = low_half(offsets[name + 1] - offsets[name]);
      if (size == 0) continue;
      const ChainFinder::Listing listing = listings.data()[name];
      std::copy_n(members.data() + listing.begin, size, table.members + low_half(offsets[name]));
      table.enter(offsets[name], size, listing.closed);
    }
  });
  return chains;
}

}  // namespace calotype
