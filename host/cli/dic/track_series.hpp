// A tracker taken through the frames of a series, with each result written as it comes.
#pragma once

#include <string>
#include <vector>

#include "calotype/track.hpp"

#include "host/cli/dic/series.hpp"
#include "host/io/dic/track_pictures.hpp"
#include "host/io/dic/track_report.hpp"

namespace calotype::cli {

/// Where the results of each frame go. The last two may be null.
struct TrackSinks {
  io::TrackReport* report = nullptr;
  io::TrackPointTable* points = nullptr;
  io::TrackPictures* pictures = nullptr;
};

struct TrackedSeries {
  Report report;
  /// The last frame that was tracked, or else the reference.
  Array last_image;
  /// Why the series is not whole. Empty if it is.
  std::string failure;
};

/// Throws if the series cannot begin or a file cannot be written. A frame that fails is named on
/// standard error, and gets its rows.
TrackedSeries track_series(Tracker& tracker, const Series& series, const Array& reference,
                           const std::vector<Domain>& domains, const TrackSinks& sinks,
                           const Progress& progress);

}  // namespace calotype::cli
