// A block takes a sector through all the levels at which it is one piece. The blocks then share the
// pieces of the larger ones, and meet twice in each trial.
#include <cooperative_groups.h>

#include "cuda/dic/sampling_warp.cuh"
#include "cuda/dic/sector_advance.hpp"
#include "cuda/dic/solver_kernels.hpp"
#include "runtime/cuda/check.hpp"

namespace calotype::dic {
namespace {

constexpr int max_threads = 256;
constexpr int sum_count = TrialSums<float>::count;

/// Lane i gets the warp's totals of sums 2 i and 2 i + 1. At each step a lane hands half of its
/// sums to another, which takes a third of the shuffles that a total of each would.
__device__ float2 totals_of_warp(TrialSums<float>& sums) {
  static_assert(sum_count <= 2 * WarpTeam::size);
  float own[2 * WarpTeam::size];
  CALOTYPE_FOR(k, 0, 2 * WarpTeam::size) own[k] = k < sum_count ? sums[k] : 0;
  CALOTYPE_FOR(step, 0, 5) {
    const int half = WarpTeam::size >> step;
    const bool upper = (WarpTeam::lane() & half / 2) != 0;
    CALOTYPE_FOR(k, 0, WarpTeam::size) {
      if (k >= half) break;
      const float given = __shfl_xor_sync(~0U, upper ? own[k] : own[k + half], half / 2);
      own[k] = (upper ? own[k + half] : own[k]) + given;
    }
  }
  return {own[0], own[1]};
}

/// Thread k gets sum k.
template <class Kernel, bool Forward>
__device__ float sum_with_block(const SectorJob& job, const SectorState& state, int piece) {
  __shared__ __align__(8) float shares[2 * max_threads];
  auto sums = sum_piece<SamplingWarp, Kernel, Forward>(job, state, job.pieces[piece]);
  reinterpret_cast<float2*>(shares)[threadIdx.x] = totals_of_warp(sums);
  __syncthreads();
  float total = 0;
  for (int at = threadIdx.x; threadIdx.x < sum_count && at < 2 * blockDim.x;
       at += 2 * WarpTeam::size)
    total += shares[at];
  __syncthreads();
  return total;
}

/// Thread k gets sum k of the pieces that all blocks have summed.
__device__ double total_with_block(const SectorJob& job, int first, int end) {
  __shared__ double shares[max_threads];
  const int groups = blockDim.x / sum_count;
  const int group = threadIdx.x / sum_count;
  if (group < groups)
    shares[threadIdx.x] = total_of(job, threadIdx.x % sum_count, first + group, end, groups);
  __syncthreads();
  double total = 0;
  for (int other = 0; group == 0 && other < groups; ++other)
    total += shares[other * sum_count + threadIdx.x];
  return total;
}

__device__ __noinline__ void advance_with_block(const SectorJob& job, int sector,
                                                SectorState& state, double total) {
  __shared__ TrialSums<double> sums;
  if (threadIdx.x < sum_count) sums[threadIdx.x] = total;
  __syncthreads();
  if (threadIdx.x == 0) SectorAdvance(job, sector, state).run(sums);
  __syncthreads();
}

__device__ void copy_with_block(const SectorState& source, SectorState& target) {
  for (int word = threadIdx.x; word < sizeof(SectorState) / sizeof(int); word += blockDim.x) {
    reinterpret_cast<int*>(&target)[word] = reinterpret_cast<const int*>(&source)[word];
  }
  __syncthreads();
}

/// Takes a sector on until it is done or needs other blocks. Returns whether it does.
template <class Kernel, bool Forward>
__device__ bool take_on(const SectorJob& job, int sector, SectorState& kept, bool first_round) {
  __shared__ SectorState state;
  const SectorShape& shape = job.shapes[sector];
  if (first_round) {
    if (threadIdx.x == 0) SectorAdvance(job, sector, state).begin();
    __syncthreads();
  } else {
    copy_with_block(kept, state);
    advance_with_block(
        job, sector, state,
        total_with_block(job, shape.first_piece[state.level], shape.end_piece[state.level]));
  }
  int level = state.level;
  for (; level >= 0 && shape.end_piece[level] == shape.first_piece[level] + 1;
       level = state.level) {
    advance_with_block(job, sector, state,
                       sum_with_block<Kernel, Forward>(job, state, shape.first_piece[level]));
  }
  copy_with_block(state, kept);
  return level >= 0;
}

/// `busy` gets the last round that left a sector unfinished.
template <class Kernel, bool Forward>
__global__ void __launch_bounds__(max_threads, sector_threads_per_multiprocessor / max_threads)
    solve_sectors(const __grid_constant__ SectorJob job, SectorState* states, volatile int* busy) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  for (int round = 1;; ++round) {
    for (int sector = blockIdx.x; sector < job.sector_count; sector += gridDim.x) {
      if (round > 1 && states[sector].level < 0) continue;
      if (take_on<Kernel, Forward>(job, sector, states[sector], round == 1) && threadIdx.x == 0)
        *busy = round;
    }
    grid.sync();
    if (*busy != round) return;
    for (int index = blockIdx.x; index < job.piece_count; index += gridDim.x) {
      const Piece& piece = job.pieces[index];
      if (states[piece.sector].level != piece.level) continue;
      const float sum = sum_with_block<Kernel, Forward>(job, states[piece.sector], index);
      if (threadIdx.x < sum_count)
        job.partial_sums[std::int64_t{index} * sum_count + threadIdx.x] = sum;
    }
    grid.sync();
  }
}

}  // namespace

void launch_sectors(Gpu& device, int threads, const SectorJob& job) {
  void (*kernel)(SectorJob, SectorState*, volatile int*) = nullptr;
  with_method(job, [&]<class Kernel, class Forward>(Kernel, Forward) {
    kernel = solve_sectors<Kernel, Forward::value>;
  });
  int resident = 0;
  check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, threads, 0),
             "sizing the sectors' solver");
  const int blocks = min(job.piece_count, resident * device.multiprocessors());
  const std::shared_ptr<void> memory =
      device.device_pool().share(job.sector_count * sizeof(SectorState) + sizeof(int));
  auto* states = static_cast<SectorState*>(memory.get());
  void* busy = states + job.sector_count;
  check_cuda(cudaMemsetAsync(busy, 0, sizeof(int), device.stream()), "clearing a flag");
  void* arguments[] = {const_cast<SectorJob*>(&job), static_cast<void*>(&states),
                       static_cast<void*>(&busy)};
  check_cuda(cudaLaunchCooperativeKernel(reinterpret_cast<void*>(kernel), blocks, threads,
                                         arguments, 0, device.stream()),
             "starting the sectors' solver");
}

}  // namespace calotype::dic
