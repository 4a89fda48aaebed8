#pragma once

#include <cstdint>

#include "cuda/edges/linking.hpp"
#include "runtime/profile.hpp"

namespace calotype::edges {

// The CPU twins of the two steps. They write whole vectors, into the padding if need be.

template <Profile, class Real>
void merge_duplicates(const MergeDuplicates<Real>& step, std::int64_t begin, std::int64_t end);

template <Profile, class Real>
void pick_neighbours(const PickNeighbours<Real>& step, std::int64_t begin, std::int64_t end);

}  // namespace calotype::edges
