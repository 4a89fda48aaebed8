#pragma once

#include "cuda/clean/component_loop.hpp"
#include "runtime/profile.hpp"

namespace calotype::clean {

/// The whole batch on the calling thread: its iterations are too short to share.
template <Profile profile>
void run_loop(const ComponentLoop& loop);

}  // namespace calotype::clean
