#pragma once

#include <cstdint>

#include "cuda/edges/refine.hpp"
#include "runtime/profile.hpp"

namespace calotype::edges {

inline constexpr int nodes_per_word = 64;

template <class Real>
CALOTYPE_SHARED int words_per_row(const BandJob<Real>& job) {
  return (job.end_u + nodes_per_word - 1) / nodes_per_word;
}

/// Sets a bit for each marked node of the job's rows, and returns how many there are.
template <Profile, class Real>
std::int64_t mark_nodes(const BandJob<Real>& job, std::uint64_t* words);

/// Refines those nodes into the list, from `first_index` on.
template <Profile, class Real>
void refine_nodes(const BandJob<Real>& job, const std::uint64_t* words, std::int64_t first_index);

}  // namespace calotype::edges
