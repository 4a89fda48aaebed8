// Replicator dynamics on the affinity graph (Kontschieder, Donoser and Bischof 2009):
// P <- P o (P W) on the pattern of W, with the rows of P scaled to sum 1.
#pragma once

#include "cuda/lines/graph_steps.hpp"

namespace calotype::lines {

/// The graph as a symmetric sparse matrix. An entry is its row and, in the low half, its place
/// among the edges backwards and then forwards; so sorted by row, its columns rise.
struct GraphMatrix {
  const Item* entries;
  const Item* edges;
  int edge_count;
  /// For each segment, and one more.
  std::int32_t* starts;
  /// Columns are tags, so that vectors of floats can compare them. A vector of slack follows each.
  float* columns;
  float* affinities;

  /// Distinct normal floats for distinct segments.
  CALOTYPE_SHARED static float tag_of(int segment) {
    return std::bit_cast<float>(segment + (1 << 23));
  }
  CALOTYPE_SHARED static int segment_of(float tag) { return std::bit_cast<int>(tag) - (1 << 23); }
};

struct ListEntries {
  const Item* edges;
  int edge_count;
  Item* entries;

  CALOTYPE_SHARED void operator()(std::int64_t index) const {
    entries[index] = item_of(low_of(edges[index]), static_cast<std::uint32_t>(index));
    entries[edge_count + index] =
        item_of(high_of(edges[index]), static_cast<std::uint32_t>(edge_count + index));
  }
};

struct FillMatrix {
  GraphMatrix matrix;
  const float* weights;
  /// Where each edge's two entries went.
  std::int32_t* places;

  CALOTYPE_SHARED void operator()(std::int64_t index) const {
    const int source = low_of(matrix.entries[index]);
    const int edge = source % matrix.edge_count;
    matrix.columns[index] = GraphMatrix::tag_of(source == edge ? high_of(matrix.edges[edge])
                                                               : low_of(matrix.edges[edge]));
    matrix.affinities[index] = weights[edge];
    places[source] = static_cast<std::int32_t>(index);
  }
};

struct FindRowStarts {
  GraphMatrix matrix;

  CALOTYPE_SHARED void operator()(std::int64_t row) const {
    int low = 0;
    for (int high = 2 * matrix.edge_count; low < high;) {
      const int middle = low + (high - low) / 2;
      if (high_of(matrix.entries[middle]) < row) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    matrix.starts[row] = low;
  }
};

/// One round for one entry, from `shares` whose rows are yet to be scaled.
struct Replicate {
  GraphMatrix matrix;
  const float* shares;
  float* next;

  template <class T, int Lanes, class Load, class Sum>
  CALOTYPE_SHARED void update(int index, T lane, const Load& load, const Sum& sum) const {
    const int row = high_of(matrix.entries[index]);
    const int column = GraphMatrix::segment_of(matrix.columns[index]);
    const int begin = matrix.starts[row];
    const int end = matrix.starts[row + 1];
    // W is symmetric, so its column is a row. Both rows are sorted, and are merged.
    int other = matrix.starts[column];
    const int other_end = matrix.starts[column + 1];
    T product = 0;
    T total = 0;
    for (int own = begin; own < end; own += Lanes) {
      const T tags = load(matrix.columns + own);
      const T share = select(lane < T(end - own), load(shares + own), T(0));
      T met = 0;
      const float last = matrix.columns[min(own + Lanes, end) - 1];
      for (; other < other_end && matrix.columns[other] <= last; ++other) {
        met = select(tags == T(matrix.columns[other]), T(matrix.affinities[other]), met);
      }
      product += share * met;
      total += share;
    }
    const float scale = 1 / sum(total);
    next[index] = max(shares[index] * scale * sum(product) * scale, 1e-12F);
  }

  CALOTYPE_SHARED void operator()(std::int64_t index) const {
    update<float, 1>(
        static_cast<int>(index), 0, [](const float* at) { return *at; },
        [](float value) { return value; });
  }
};

struct ReadShares {
  const float* shares;
  const std::int32_t* places;
  int edge_count;
  float* weights;

  CALOTYPE_SHARED void operator()(std::int64_t edge) const {
    weights[edge] = min(shares[places[edge]], shares[places[edge_count + edge]]);
  }
};

}  // namespace calotype::lines
