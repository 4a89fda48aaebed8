#pragma once

#include "cuda/convolve/stamp_products.hpp"
#include "runtime/profile.hpp"

namespace calotype::convolve {

/// The doubles of workspace that one thread needs.
template <Profile>
int stamp_workspace_size(const StampJob& job);

template <Profile>
void stamp_products(const StampJob& job, double* workspace, int stamp);

}  // namespace calotype::convolve
