#pragma once

#include <cstdint>

#include "runtime/host_device.hpp"

namespace calotype {

/// Adds to a counter that other threads add to as well. Returns what it held before.
// NOLINTNEXTLINE(readability-non-const-parameter): the builtin writes through it
CALOTYPE_SHARED std::uint64_t count_up(std::uint64_t* counter, std::uint64_t amount = 1) {
#ifdef __CUDA_ARCH__
  return atomicAdd(reinterpret_cast<unsigned long long*>(counter), amount);
#else
  return __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED);
#endif
}

}  // namespace calotype
