#pragma once

#include "host/lines/views.hpp"

namespace calotype::lines {

/// For each view up to `count` others to match it with, the best first: those that share most of
/// its points, or without points those that stand near it and look the same way.
std::vector<std::vector<int>> choose_neighbours(ThreadPool& threads, const SfmModel& model,
                                                const Views& views, int count);

}  // namespace calotype::lines
