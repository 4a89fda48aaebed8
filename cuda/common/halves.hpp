// Two 32-bit numbers in one word: a key and its item for a sort, or two counts for one prefix sum.
#pragma once

#include <cstdint>

#include "runtime/host_device.hpp"

namespace calotype {

CALOTYPE_SHARED std::uint64_t join_halves(std::uint32_t high, std::uint32_t low) {
  return std::uint64_t{high} << 32 | low;
}
CALOTYPE_SHARED std::uint32_t high_half(std::uint64_t word) { return word >> 32; }
CALOTYPE_SHARED std::uint32_t low_half(std::uint64_t word) { return word; }

}  // namespace calotype
