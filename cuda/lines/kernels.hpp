#pragma once

#include "cuda/lines/line_search.hpp"
#include "cuda/lines/pencil.hpp"
#include "runtime/gpu.hpp"

namespace calotype::lines {

/// Queues a block of `threads` for each of the pairs from `first` on. No view has more than
/// `most_rows` segments.
void launch_matching(Gpu& device, int threads, const MatchJob& job, int first, int count,
                     int most_rows);
/// Queues a warp for each of the segments from `first` on.
void launch_scoring(Gpu& device, const MatchJob& job, int first, int count);
/// Queues a warp for each query.
void launch_search(Gpu& device, const SearchJob& job);

}  // namespace calotype::lines
