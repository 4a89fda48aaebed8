// The CPU twins of the kernels in cuda/dic/.
#pragma once

#include "cuda/dic/sector_solver.hpp"
#include "cuda/dic/shared_steps.hpp"
#include "cuda/dic/subset_solver.hpp"
#include "runtime/profile.hpp"

namespace calotype::dic {

template <Profile>
void solve_subsets(const SubsetJob& job, std::int64_t begin, std::int64_t end);

/// `begin` is a multiple of the widest vector, and so much may be read and written beyond `end`.
template <Profile, int Order>
void solve_shared(const SolveShared<Order>& step, std::int64_t begin, std::int64_t end);

template <Profile>
void sum_piece_of(const SectorJob& job, const SectorState& state, int piece);

}  // namespace calotype::dic
