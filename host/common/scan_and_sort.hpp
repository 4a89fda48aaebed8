// The CPU's side of Executor, which documents these. No thread takes fewer than `grain` items.
#pragma once

#include <cstdint>

#include "runtime/engine.hpp"

namespace calotype::cpu {

void prefix_sum(Engine& engine, int grain, std::uint64_t* tallies, std::int64_t count);

std::uint64_t* sort_by_high_half(Engine& engine, int grain, std::uint64_t* items,
                                 std::uint64_t* spare, std::int64_t count);

}  // namespace calotype::cpu
