#include "host/lines/clustering.hpp"

#include <atomic>
#include <numeric>

namespace calotype::lines {
namespace {

/// Gives each segment a thread, the same for all that a path of edges joins.
std::vector<std::uint16_t> deal_out(ThreadPool& threads, std::span<const Item> edges,
                                    int segments) {
  std::vector<std::uint16_t> owners(segments);
  if (threads.size() == 1) return owners;
  // A parent comes before its child, so no race can close a loop.
  std::vector<int> parents(segments);
  std::iota(parents.begin(), parents.end(), 0);
  const auto root = [&](int segment) {
    while (true) {
      const int parent = std::atomic_ref(parents[segment]).load();
      const int above = std::atomic_ref(parents[parent]).load();
      if (above == parent) return parent;
      std::atomic_ref(parents[segment]).store(above, std::memory_order_relaxed);
      segment = above;
    }
  };
  threads.parallel_ranges(std::ssize(edges), 2048, [&](std::int64_t begin, std::int64_t end) {
    for (const Item edge : edges.subspan(begin, end - begin)) {
      for (int a = root(high_of(edge)), b = root(low_of(edge)); a != b; a = root(a), b = root(b)) {
        int later = std::max(a, b);
        if (std::atomic_ref(parents[later]).compare_exchange_strong(later, std::min(a, b))) break;
      }
    }
  });
  for (int segment = 0, next = 0; segment < segments; ++segment) {
    // Neighbours go together, so that threads share few cache lines.
    owners[segment] =
        parents[segment] == segment ? next++ / 64 % threads.size() : owners[parents[segment]];
  }
  return owners;
}

}  // namespace

std::vector<Track> cluster(ThreadPool& threads, std::span<const Item> edges,
                           const Affinity& affinity, int segments, const TrackFitter& fitter,
                           int min_views) {
  constexpr float most_exponent = 3;
  // A group's root is its best estimate.
  std::vector<int> parents(segments);
  std::vector<int> sizes(segments, 1);
  std::iota(parents.begin(), parents.end(), 0);
  const auto root = [&](int segment) {
    while (parents[segment] != segment) segment = parents[segment] = parents[parents[segment]];
    return segment;
  };
  const auto merit = [&](int segment) {
    return affinity.estimates[segment].score * fitter.pixels_long(segment);
  };
  const std::vector<std::uint16_t> owners = deal_out(threads, edges, segments);
  threads.parallel_for(threads.size(), [&](std::int64_t owner, int) {
    for (const Item edge : edges) {
      if (owners[high_of(edge)] != owner) continue;
      int a = root(high_of(edge));
      int b = root(low_of(edge));
      if (a == b || (sizes[a] + sizes[b] > 2 && affinity.exponent(a, b) > most_exponent)) continue;
      if (merit(b) > merit(a)) std::swap(a, b);
      parents[b] = a;
      sizes[a] += sizes[b];
    }
  });

  std::vector<Track> tracks;
  std::vector<int> track_of(segments, -1);
  for (int segment = 0; segment < segments; ++segment) {
    const int group = root(segment);
    if (sizes[group] < min_views) continue;
    if (track_of[group] < 0) {
      track_of[group] = static_cast<int>(tracks.size());
      tracks.emplace_back().members.reserve(2 * sizes[group]);
    }
    tracks[track_of[group]].members.push_back(segment);
  }
  std::erase_if(tracks,
                [&](const Track& track) { return fitter.count_views(track.members) < min_views; });
  return tracks;
}

}  // namespace calotype::lines
