#pragma once

#include "calotype/array.hpp"

#include "runtime/thread_pool.hpp"

namespace calotype {

/// A GPU reads at half speed what lies in the processors' caches, so stores for it go past them.
enum class NextReader { host, gpu };

/// Copies a host view's elements to `target`, without gaps.
void pack(const View& source, void* target, ThreadPool& threads,
          NextReader reader = NextReader::host);

}  // namespace calotype
