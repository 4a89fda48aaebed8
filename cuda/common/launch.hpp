// The GPU's side of Executor (host/common/executor.hpp). Host code may include this without CUDA.
#pragma once

#include <cstdint>

#include "runtime/gpu.hpp"

namespace calotype::gpu {

/// Queues step(index) for each index below `count`, a thread for each. A .cu file provides it for
/// a step with CALOTYPE_LAUNCH_EACH (launch.cuh).
template <class Step>
void launch_each(Gpu& device, int block_size, std::int64_t count, const Step& step);

/// Also writes the total, after the last value.
void exclusive_sum(Gpu& device, std::uint64_t* values, std::int64_t count);

/// Returns whichever of `items` and `spare` will hold the result.
std::uint64_t* sort_by_high_half(Gpu& device, std::uint64_t* items, std::uint64_t* spare,
                                 std::int64_t count);

}  // namespace calotype::gpu
