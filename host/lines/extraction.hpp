#pragma once

#include "host/lines/track.hpp"

namespace calotype::lines {

/// The stretches of each track that enough views see, in the model's frame. Adds their length and
/// their misses to the report.
std::vector<Line3d> extract(ThreadPool& threads, std::span<const Track> tracks,
                            const TrackFitter& fitter, std::span<const Segments> segments,
                            const LineOptions& options, Report& report);

}  // namespace calotype::lines
