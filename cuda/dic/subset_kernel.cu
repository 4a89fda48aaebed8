#include "cuda/dic/sampling_warp.cuh"
#include "cuda/dic/solver_kernels.hpp"
#include "runtime/cuda/check.hpp"

namespace calotype::dic {
namespace {

constexpr int max_threads = 128;

template <class Kernel, int Order>
__global__ void __launch_bounds__(max_threads, Order == 1 ? 4 : 2)
    solve_subsets(const __grid_constant__ SubsetJob job) {
  const int entry = blockIdx.x * (blockDim.x / WarpTeam::size) + threadIdx.x / WarpTeam::size;
  if (entry >= job.count) return;
  const int index = job.site(entry);
  if (job.is_pending(index)) SubsetSolver<SamplingWarp, Kernel, Order>(job, index).run();
}

}  // namespace

void launch_subsets(Gpu& device, int warps, const SubsetJob& job) {
  constexpr void (*kernels[2][2])(SubsetJob) = {
      {solve_subsets<CubicSpline, 1>, solve_subsets<CubicSpline, 2>},
      {solve_subsets<QuinticSpline, 1>, solve_subsets<QuinticSpline, 2>}};
  const int blocks = (job.count + warps - 1) / warps;
  kernels[int{job.quintic}][job.order - 1]<<<blocks, warps * WarpTeam::size, 0, device.stream()>>>(
      job);
  check_launch("starting the subsets' solver");
}

}  // namespace calotype::dic
