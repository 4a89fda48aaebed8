#include "host/lines/clustering.hpp"

#include <numeric>

namespace calotype::lines {

std::vector<Track> cluster(std::span<const Item> edges, const Affinity& affinity, int segments,
                           const TrackFitter& fitter, int min_views) {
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
  for (const Item edge : edges) {
    int a = root(high_of(edge));
    int b = root(low_of(edge));
    if (a == b || (sizes[a] + sizes[b] > 2 && affinity.exponent(a, b) > most_exponent)) continue;
    if (merit(b) > merit(a)) std::swap(a, b);
    parents[b] = a;
    sizes[a] += sizes[b];
  }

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
