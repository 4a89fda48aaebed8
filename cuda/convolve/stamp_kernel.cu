#include <algorithm>

#include "cuda/common/launch.cuh"
#include "cuda/common/warp_team.cuh"
#include "cuda/convolve/padding_steps.hpp"
#include "cuda/convolve/source_shape.hpp"
#include "cuda/convolve/stamp_kernel.hpp"

namespace calotype::convolve {
namespace {

constexpr int max_threads = 512;

struct BlockTeam {
  using Value = double;
  static constexpr int lanes = 1;
  static constexpr int vectors = 1;

  __device__ static double load(const double* source) { return *source; }
  __device__ static void store(double value, double* target) { *target = value; }

  template <class Action>
  __device__ static void each(int rows, int columns, Action action) {
    for (int index = threadIdx.x; index < rows * columns; index += blockDim.x) {
      action(index / columns, index % columns);
    }
    __syncthreads();
  }
};

__global__ void __launch_bounds__(max_threads)
    products_in_shared_memory(const __grid_constant__ StampJob job) {
  extern __shared__ double workspace[];
  StampProducts<BlockTeam>(job, workspace).run(blockIdx.x);
}

/// For a stamp or a basis too large for that.
__global__ void __launch_bounds__(max_threads)
    products_in_global_memory(const __grid_constant__ StampJob job, double* workspaces,
                              std::int64_t size) {
  const StampProducts<BlockTeam> products(job, workspaces + blockIdx.x * size);
  for (int stamp = blockIdx.x; stamp < job.stamp_count; stamp += gridDim.x) products.run(stamp);
}

__global__ void __launch_bounds__(1024)
    measure_shapes(const __grid_constant__ MeasureShapes step, int count) {
  const int index = (blockIdx.x * blockDim.x + threadIdx.x) / WarpTeam::size;
  if (index < count) step.measure<WarpTeam>(index);
}

int shared_memory_limit() {
  int device = 0;
  int bytes = 0;
  check_cuda(cudaGetDevice(&device), "finding the current device");
  check_cuda(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device),
             "asking for the size of shared memory");
  return bytes;
}

}  // namespace

void launch_shapes(Gpu& device, int warps, int count, const MeasureShapes& step) {
  measure_shapes<<<(count + warps - 1) / warps, warps * WarpTeam::size, 0, device.stream()>>>(
      step, count);
  check_launch("measuring the sources");
}

void launch_stamp_products(Gpu& device, int threads, const StampJob& job) {
  if (job.stamp_count == 0) return;
  const int size = StampLayout(job, BlockTeam::lanes, BlockTeam::vectors).size(job);
  const std::size_t bytes = size * sizeof(double);
  if (const int limit = shared_memory_limit(); bytes <= static_cast<std::size_t>(limit)) {
    check_cuda(cudaFuncSetAttribute(products_in_shared_memory,
                                    cudaFuncAttributeMaxDynamicSharedMemorySize, limit),
               "asking for shared memory");
    products_in_shared_memory<<<job.stamp_count, threads, bytes, device.stream()>>>(job);
  } else {
    const int blocks = std::min(job.stamp_count, device.multiprocessors());
    const std::shared_ptr<void> workspaces = device.device_pool().share(blocks * bytes);
    products_in_global_memory<<<blocks, threads, 0, device.stream()>>>(
        job, static_cast<double*>(workspaces.get()), size);
  }
  check_launch("the stamps' normal equations");
}

}  // namespace calotype::convolve

namespace calotype {

CALOTYPE_LAUNCH_EACH(convolve::BlankPadding);
CALOTYPE_LAUNCH_EACH(convolve::FindPadding);

}  // namespace calotype
