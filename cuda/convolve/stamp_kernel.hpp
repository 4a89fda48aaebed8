#pragma once

#include "cuda/convolve/stamp_products.hpp"
#include "runtime/gpu.hpp"

namespace calotype::convolve {

/// Queues the job, with a block of `threads` for each stamp.
void launch_stamp_products(Gpu& device, int threads, const StampJob& job);

}  // namespace calotype::convolve
