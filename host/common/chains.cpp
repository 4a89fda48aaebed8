#include "host/common/chains.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "cuda/common/compaction_steps.hpp"

namespace calotype {
namespace {

/// Threads that meet on one chain may both measure it. They store the same values.
template <class T>
void store_shared(T& place, std::type_identity_t<T> value) {
  std::atomic_ref(place).store(value, std::memory_order_relaxed);
}

struct Walk {
  std::int32_t last;     ///< The dart that has no next, or that leads back to the first.
  std::uint32_t size;    ///< In nodes.
  std::uint64_t lowest;  ///< The least named dart, joined with that dart itself.
};

Walk walk_from(const ChainLinks links, std::int32_t first, std::uint8_t* visited) {
  Walk walk{first, 0, ~std::uint64_t{0}};
  std::int32_t dart = first;
  do {
    store_shared(visited[dart >> 1], 1);
    walk = {dart, walk.size + 1, std::min(walk.lowest, join_halves(links.named(dart), dart))};
    dart = links.next[dart];
  } while (dart != ChainLinks::none && dart != first);
  return walk;
}

/// Stores the tally and the first dart of the node's chain under its leader's name.
void measure_chain(const ChainLinks& links, std::int32_t node, std::uint8_t* visited,
                   std::uint64_t* tallies, std::int32_t* first_darts) {
  const Walk ahead = walk_from(links, 2 * node + 1, visited);
  std::uint64_t lowest = ahead.lowest;
  std::uint32_t size = ahead.size;
  std::int32_t first = low_half(lowest) | 1;
  if (links.next[ahead.last] == ChainLinks::none) {
    const Walk behind = walk_from(links, 2 * node, visited);
    lowest = std::min(lowest, behind.lowest ^ join_halves(1, 1));  // As met when walking ahead.
    size += behind.size - 1;
    first = ((lowest & 1) == 1 ? behind.last : ahead.last) ^ 1;
  }
  const std::uint32_t leader = high_half(lowest) >> 1;
  store_shared(tallies[leader], chain_tally(size));
  store_shared(first_darts[leader], first);
}

void list_chain(const ChainLinks links, std::int32_t dart, std::uint64_t offset, std::uint32_t size,
                const ChainTable& table) {
  std::int32_t* const members = table.members + low_half(offset);
  for (std::uint32_t rank = 0; rank < size; ++rank) {
    members[rank] = links.names[dart >> 1];
    dart = links.next[dart];
  }
  table.enter(offset, size, dart != ChainLinks::none);
}

Chains place_chains(const Executor& executor, std::uint64_t* tallies, std::int32_t count) {
  executor.prefix_sum(tallies, count);
  return Chains::allocate(executor.engine(), executor.read(tallies + count));
}

}  // namespace

Chains Chains::allocate(Engine& engine, std::uint64_t total) {
  const std::int64_t count = high_half(total);
  Chains chains{engine.allocate<std::int32_t>({low_half(total)}),
                engine.allocate<std::int32_t>({count + 1}), engine.allocate<std::uint8_t>({count})};
  if (count == 0) {
    const std::int32_t start = 0;
    engine.copy(View(&start, {1}), chains.starts);
  }
  return chains;
}

ChainTable Chains::table() const {
  return {members.pointer<std::int32_t>(), starts.pointer<std::int32_t>(),
          closed.pointer<std::uint8_t>()};
}

Chains trace_chains_by_jumping(const Executor& executor, const ChainLinks& links, int factor) {
  const std::int64_t darts = std::int64_t{2} * links.count;
  auto spans = executor.buffer<Span>(darts);
  auto longer = executor.buffer<Span>(darts);
  executor.for_each(darts, StartSpans{links, spans.data()});
  for (std::int64_t covered = 1; covered < links.count; covered *= factor) {
    executor.for_each(darts, ExtendSpans{spans.data(), factor, longer.data()});
    std::swap(spans, longer);
  }

  const auto tallies = executor.buffer<std::uint64_t>(links.count + 1);
  executor.for_each(links.count, TallyChains{links, spans.data(), tallies.data()});
  Chains chains = place_chains(executor, tallies.data(), links.count);
  executor.for_each(links.count, ListChains{links, spans.data(), tallies.data(), chains.table()});
  return chains;
}

Chains trace_chains_by_walking(const Executor& executor, const ChainLinks& links) {
  const auto in_ranges = [&](const auto& task) {
    executor.engine().threads().parallel_ranges(links.count, executor.group_size(), task);
  };
  const auto tallies = executor.buffer<std::uint64_t>(links.count + 1);
  const auto first_darts = executor.buffer<std::int32_t>(links.count);
  const auto visited = executor.buffer<std::uint8_t>(links.count);

  executor.for_each(links.count, ClearTallies{tallies.data()});
  in_ranges([links, done = visited.data()](std::int64_t begin, std::int64_t end) {
    for (std::int64_t node = begin; node < end; ++node) {
      const bool alone = (links.next[2 * node] & links.next[2 * node + 1]) == ChainLinks::none;
      done[node] = static_cast<std::uint8_t>(alone);
    }
  });
  in_ranges([&, done = visited.data()](std::int64_t begin, std::int64_t end) {
    for (std::int64_t node = begin; node < end; ++node) {
      if (std::atomic_ref(done[node]).load(std::memory_order_relaxed) == 0) {
        measure_chain(links, node, done, tallies.data(), first_darts.data());
      }
    }
  });

  Chains chains = place_chains(executor, tallies.data(), links.count);
  const ChainTable table = chains.table();
  in_ranges([&, offsets = tallies.data()](std::int64_t begin, std::int64_t end) {
    for (std::int64_t name = begin; name < end; ++name) {
      const std::uint32_t size = low_half(offsets[name + 1] - offsets[name]);
      if (size > 0) list_chain(links, first_darts.data()[name], offsets[name], size, table);
    }
  });
  return chains;
}

}  // namespace calotype
