#include "host/lines/graph.hpp"

#include "host/common/transfers.hpp"
#include "host/lines/twins.hpp"
#include "runtime/fail.hpp"

namespace calotype::lines {

Graph build_graph(const Executor& executor, const MatchJob& job, int segments,
                  const Row* partners) {
  const Proposals proposals{job, partners};
  const auto offsets = executor.buffer<std::uint64_t>(segments + 1);
  executor.for_each(segments, CountProposals{proposals, offsets.data()});
  executor.prefix_sum(offsets.data(), segments);
  const auto count = static_cast<std::int64_t>(executor.read(offsets.data() + segments));
  if (count == 0) return {};
  if (count >= 1 << 30)
    fail(Error::Kind::invalid_input,
         "the segments have over a billion links: use fewer, or fewer neighbours");

  // Two stable sorts, by the later segment and then the earlier, bring repeats together.
  const auto one = executor.buffer<Item>(count + 1);
  const auto other = executor.buffer<Item>(count + 1);
  const auto spare = [&](const Item* used) {
    return used == one.data() ? other.data() : one.data();
  };
  executor.for_each(segments, ListProposals{proposals, offsets.data(), one.data()});
  Item* items = executor.sort_by_high_half(one.data(), other.data(), count);
  executor.for_each(count, SwapHalves{items, items});
  items = executor.sort_by_high_half(items, spare(items), count);

  const auto weights = executor.buffer<float>(count);
  std::uint64_t* tallies = spare(items);
  executor.for_each(
      count,
      WeighProposals{{job.rays, job.estimates, job.angle_weight}, items, weights.data(), tallies});
  executor.prefix_sum(tallies, count);
  const auto kept = static_cast<std::int64_t>(executor.read(tallies + count));
  Graph graph{executor.engine().allocate<Item>({kept}), executor.engine().allocate<float>({kept})};
  executor.for_each(count, KeepEdges{items, weights.data(), tallies, graph.edges.pointer<Item>(),
                                     graph.weights.pointer<float>()});
  return graph;
}

void diffuse(const Executor& executor, const Graph& graph, int segments) {
  constexpr int rounds = 10;
  const int edges = graph.size();
  if (edges == 0) return;
  const int count = 2 * edges;
  const auto unsorted = executor.buffer<Item>(count);
  const auto spare = executor.buffer<Item>(count);
  executor.for_each(edges, ListEntries{graph.edges.pointer<Item>(), edges, unsorted.data()});

  const std::int64_t stride = count + view_alignment;
  const auto starts = executor.buffer<std::int32_t>(segments + 1);
  const auto places = executor.buffer<std::int32_t>(count);
  const auto numbers = executor.buffer<float>(4 * stride);
  const GraphMatrix matrix{executor.sort_by_high_half(unsorted.data(), spare.data(), count),
                           graph.edges.pointer<Item>(),
                           edges,
                           starts.data(),
                           numbers.data(),
                           numbers.data() + stride};
  executor.for_each(count, FillMatrix{matrix, graph.weights.pointer<float>(), places.data()});
  executor.for_each(segments + 1, FindRowStarts{matrix});

  const float* shares = matrix.affinities;
  for (int round = 0; round < rounds; ++round) {
    float* next = numbers.data() + (2 + round % 2) * stride;
    executor.for_each(count, Replicate{matrix, shares, next},
                      CALOTYPE_TWIN(executor.engine().profile(), replicate));
    shares = next;
  }
  executor.for_each(edges,
                    ReadShares{shares, places.data(), edges, graph.weights.pointer<float>()});
}

Array strongest_first(const Executor& executor, const Graph& graph) {
  const int count = graph.size();
  if (count == 0) return Array(DType::u64, {0});
  const auto keys = executor.buffer<Item>(count);
  const auto spare = executor.buffer<Item>(count);
  const Array ranked = executor.engine().allocate<Item>({count});
  executor.for_each(count, RankEdges{graph.weights.pointer<float>(), keys.data()});
  executor.for_each(count, GatherEdges{executor.sort_by_high_half(keys.data(), spare.data(), count),
                                       graph.edges.pointer<Item>(), ranked.pointer<Item>()});
  return on_host(executor.engine(), ranked);
}

}  // namespace calotype::lines
