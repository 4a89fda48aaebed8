#pragma once

#include "calotype/array.hpp"

#include "runtime/thread_pool.hpp"

namespace calotype {

/// Copies a host view's elements to `target`, without gaps.
void pack(const View& source, void* target, ThreadPool& threads);

}  // namespace calotype
