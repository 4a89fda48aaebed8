// Scoring and the search along lines, a warp to a segment or a query.
#include "cuda/common/atomics.hpp"
#include "cuda/common/warp_team.cuh"
#include "cuda/lines/kernels.hpp"
#include "cuda/lines/scoring.hpp"
#include "runtime/cuda/check.hpp"

namespace calotype::lines {
namespace {

constexpr int most_warps = 4;

struct ScoringTeam : WarpTeam {
  __device__ static float load(const float* source) { return *source; }
  __device__ static float sum_of_ones(float value) { return sum(value); }

  template <class Visit>
  __device__ static void each(int count, const Visit& visit) {
    for (int index = lane(); index < count; index += size) visit(index);
    __syncwarp();
  }
  template <class Visit>
  __device__ static void each_one(int count, const Visit& visit) {
    each(count, visit);
  }
  template <class Visit>
  __device__ static void each_in_lists(int lists, int longest, const int* starts,
                                       const Visit& visit) {
    each(lists * longest, [&](int index) {
      const int list = index / longest;
      if (starts[list] + index % longest < starts[list + 1]) visit(list, index % longest);
    });
  }
};

__device__ int warp_index() {
  return blockIdx.x * (blockDim.x / WarpTeam::size) + threadIdx.x / WarpTeam::size;
}

__global__ void score_segments(const __grid_constant__ MatchJob job, int first, int count) {
  extern __shared__ float workspaces[];
  if (warp_index() >= count) return;
  float* workspace =
      workspaces + threadIdx.x / WarpTeam::size * Scorer<ScoringTeam>::workspace_size(job);
  const int hypotheses = Scorer<ScoringTeam>(job, workspace, first + warp_index()).run();
  if (WarpTeam::leads()) count_up(job.hypotheses, hypotheses);
}

__global__ void search_lines(const __grid_constant__ SearchJob job) {
  if (warp_index() < job.count) job.search<WarpTeam>(warp_index());
}

}  // namespace

void launch_scoring(Gpu& device, const MatchJob& job, int first, int count) {
  const int each = Scorer<ScoringTeam>::workspace_size(job) * static_cast<int>(sizeof(float));
  const int warps = max(1, min(most_warps, 32768 / each));
  // The most that the options allow is a little over what a kernel gets unasked.
  check_cuda(
      cudaFuncSetAttribute(score_segments, cudaFuncAttributeMaxDynamicSharedMemorySize, 56 * 1024),
      "asking for shared memory");
  score_segments<<<(count + warps - 1) / warps, warps * WarpTeam::size, warps * each,
                   device.stream()>>>(job, first, count);
  check_launch("starting the scoring");
}

void launch_search(Gpu& device, const SearchJob& job) {
  search_lines<<<(job.count + most_warps - 1) / most_warps, most_warps * WarpTeam::size, 0,
                 device.stream()>>>(job);
  check_launch("starting the search along lines");
}

}  // namespace calotype::lines
