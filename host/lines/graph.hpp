#pragma once

#include "cuda/lines/graph_steps.hpp"
#include "host/common/executor.hpp"

namespace calotype::lines {

/// Segments whose estimates agree, on the device. The earlier of an edge's two is in its high half,
/// and the edges are sorted.
struct Graph {
  Array edges;
  Array weights;

  int size() const { return static_cast<int>(edges.size()); }
};

/// `partners` are the segments' collinear ones, or null.
Graph build_graph(const Executor& executor, const MatchJob& job, int segments, const Row* partners);

/// Replaces the weights.
void diffuse(const Executor& executor, const Graph& graph, int segments);

/// On the host.
Array strongest_first(const Executor& executor, const Graph& graph);

}  // namespace calotype::lines
