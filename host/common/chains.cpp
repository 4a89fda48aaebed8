#include "host/common/chains.hpp"

#include <utility>

#include "cuda/common/compaction_steps.hpp"

namespace calotype {

Chains Chains::allocate(const Executor& executor, const std::uint64_t* tally_total) {
  const std::uint64_t total = executor.read(tally_total);
  Engine& engine = executor.engine();
  const std::int64_t count = high_half(total);
  Chains chains{engine.allocate<std::int32_t>({low_half(total)}),
                engine.allocate<std::int32_t>({count + 1}), engine.allocate<std::uint8_t>({count})};
  // Else the first chain writes it.
  if (count == 0) executor.for_each(1, Clear<std::int32_t>{chains.table().starts});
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
  executor.prefix_sum(tallies.data(), links.count);
  Chains chains = Chains::allocate(executor, tallies.data() + links.count);
  executor.for_each(links.count, ListChains{links, spans.data(), tallies.data(), chains.table()});
  return chains;
}

}  // namespace calotype
