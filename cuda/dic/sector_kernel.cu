#include <cooperative_groups.h>

#include "cuda/dic/sampling_warp.cuh"
#include "cuda/dic/sector_advance.hpp"
#include "cuda/dic/solver_kernels.hpp"
#include "runtime/cuda/check.hpp"

namespace calotype::dic {
namespace {

constexpr int max_threads = 256;
constexpr int sum_count = TrialSums<float>::count;

__device__ __noinline__ void sum_with_block(const SectorJob& job, int index) {
  __shared__ float shares[max_threads / WarpTeam::size][sum_count];
  const int warp = threadIdx.x / WarpTeam::size;
  const int warps = blockDim.x / WarpTeam::size;
  with_method(job, [&]<class Kernel, class Forward>(Kernel, Forward) {
    auto sums =
        sum_piece<SamplingWarp, Kernel, Forward::value>(job, job.pieces[index], warp, warps);
    CALOTYPE_FOR(k, 0, sum_count) {
      const float share = WarpTeam::sum(sums[k]);
      if (WarpTeam::lane() == 0) shares[warp][k] = share;
    }
  });
  __syncthreads();
  if (threadIdx.x < sum_count) {
    float total = 0;
    for (int other = 0; other < warps; ++other) total += shares[other][threadIdx.x];
    job.partial_sums[std::int64_t{index} * sum_count + threadIdx.x] = total;
  }
  __syncthreads();
}

/// Returns to the first thread whether the sector goes on.
__device__ __noinline__ bool advance_with_block(const SectorJob& job, int sector) {
  __shared__ TrialSums<double> sums;
  if (threadIdx.x < sum_count) sums[threadIdx.x] = total_of(job, sector, threadIdx.x);
  __syncthreads();
  if (threadIdx.x == 0) SectorAdvance(job, sector).run(sums);
  __syncthreads();
  return job.states[sector].level >= 0;
}

/// `busy` gets the last round that left a sector unfinished.
__global__ void __launch_bounds__(max_threads)
    solve_sectors(const __grid_constant__ SectorJob job, int* busy) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  if (grid.thread_rank() == 0) *busy = 0;
  for (int sector = grid.thread_rank(); sector < job.sector_count; sector += grid.size()) {
    SectorAdvance(job, sector).begin();
  }
  grid.sync();
  for (int round = 1; *static_cast<volatile int*>(busy) == round - 1; ++round) {
    for (int piece = blockIdx.x; piece < job.piece_count; piece += gridDim.x) {
      if (job.is_due(job.pieces[piece])) sum_with_block(job, piece);
    }
    grid.sync();
    for (int sector = blockIdx.x; sector < job.sector_count; sector += gridDim.x) {
      if (job.states[sector].level < 0) continue;
      if (advance_with_block(job, sector) && threadIdx.x == 0) atomicMax(busy, round);
    }
    grid.sync();
  }
}

}  // namespace

void launch_sectors(Gpu& device, int threads, const SectorJob& job) {
  int resident = 0;
  check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, solve_sectors, threads, 0),
             "sizing the sectors' solver");
  const int blocks = min(job.piece_count, resident * device.multiprocessors());
  const std::shared_ptr<void> memory = device.device_pool().share(sizeof(int));
  void* busy = memory.get();
  void* arguments[] = {const_cast<SectorJob*>(&job), static_cast<void*>(&busy)};
  check_cuda(cudaLaunchCooperativeKernel(reinterpret_cast<void*>(solve_sectors), blocks, threads,
                                         arguments, 0, device.stream()),
             "starting the sectors' solver");
}

}  // namespace calotype::dic
