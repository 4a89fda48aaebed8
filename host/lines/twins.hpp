// The CPU twins of the kernels in cuda/lines/.
#pragma once

#include "cuda/lines/diffusion_steps.hpp"
#include "cuda/lines/piece_fit.hpp"
#include "runtime/profile.hpp"

namespace calotype::lines {

template <Profile>
void fit_pieces(const FitPieces& step, std::int64_t begin, std::int64_t end);

/// The floats of workspace that `match_pair` needs if no view has more rows, a multiple of 16.
constexpr std::int64_t matching_workspace(int rows) {
  return PencilIndex::cells + 16 + std::int64_t{PencilIndex::columns + 3} * (rows + 16);
}

template <Profile>
void match_pair(const MatchJob& job, int pair, float* workspace, int most_rows);

template <Profile>
void score_segments(const MatchJob& job, std::int64_t begin, std::int64_t end);

template <Profile>
void search_lines(const SearchJob& job, std::int64_t begin, std::int64_t end);

template <Profile>
void replicate(const Replicate& step, std::int64_t begin, std::int64_t end);

}  // namespace calotype::lines
