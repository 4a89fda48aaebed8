#pragma once

#include "host/lines/views.hpp"

namespace calotype::lines {

/// For each view up to `count` others to match it with, the best first: those that share most of
/// its points, or without points those that look at the same place, if `views` knows its depth.
std::vector<std::vector<int>> choose_neighbours(ThreadPool& threads, const SfmModel& model,
                                                const Views& views, int count);

/// For a scene of unknown depth: views that look the same way, from the nearest to far ones.
std::vector<int> near_and_far(const Views& views, int view, int count);

}  // namespace calotype::lines
