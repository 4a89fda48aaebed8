#pragma once

#include "calotype/array.hpp"

#include "runtime/thread_pool.hpp"

namespace calotype::clean {

/// Each pixel of a packed f32 plane on the host becomes the root mean square of the finite pixels
/// under a Gaussian that is `window` pixels wide at half height; NaN where there are none.
void replace_by_local_rms(ThreadPool& threads, const View& plane, double window);

}  // namespace calotype::clean
