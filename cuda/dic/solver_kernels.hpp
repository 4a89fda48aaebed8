#pragma once

#include "cuda/dic/sector_solver.hpp"
#include "cuda/dic/subset_solver.hpp"
#include "runtime/gpu.hpp"

namespace calotype::dic {

/// Queues the job, with a warp for each subset and `warps` to a block.
void launch_subsets(Gpu& device, int warps, const SubsetJob& job);

inline constexpr int sector_threads_per_multiprocessor = 512;

/// Queues all trials of all sectors as one kernel, with blocks of `threads`.
void launch_sectors(Gpu& device, int threads, const SectorJob& job);

}  // namespace calotype::dic
