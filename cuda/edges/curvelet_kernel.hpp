#pragma once

#include "cuda/edges/curvelet_search.hpp"
#include "runtime/gpu.hpp"

namespace calotype::edges {

/// Queues the search from every anchor, with a warp for each and up to `warps` to a block.
template <class Real>
void launch_curvelet_search(Gpu& device, int warps, const CurveletSearch<Real>& search);

}  // namespace calotype::edges
