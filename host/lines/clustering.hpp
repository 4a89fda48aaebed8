#pragma once

#include "cuda/lines/graph_steps.hpp"
#include "host/lines/track.hpp"

namespace calotype::lines {

/// Joins segments along the edges, strongest first. Two groups join only if their best estimates
/// agree too, so that a chain of edges, or one bad one, cannot fuse two lines. Returns the groups
/// that enough views see. All is on the host.
std::vector<Track> cluster(ThreadPool& threads, std::span<const Item> edges,
                           const Affinity& affinity, int segments, const TrackFitter& fitter,
                           int min_views);

}  // namespace calotype::lines
