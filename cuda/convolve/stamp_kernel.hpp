#pragma once

#include "cuda/convolve/source_shape.hpp"
#include "cuda/convolve/stamp_products.hpp"
#include "runtime/gpu.hpp"

namespace calotype::convolve {

/// Queues the job, with a block of `threads` for each stamp.
void launch_stamp_products(Gpu& device, int threads, const StampJob& job);

/// Queues the step for each index below `count`, with a warp for each and `warps` to a block.
void launch_shapes(Gpu& device, int warps, int count, const MeasureShapes& step);

}  // namespace calotype::convolve
