#pragma once

#include "cuda/common/launch.hpp"
#include "runtime/cuda/check.hpp"

namespace calotype::gpu {

template <class Step>
__global__ void each_kernel(std::int64_t count, const __grid_constant__ Step step) {
  const std::int64_t index = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index < count) step(index);
}

template <class Step>
void launch_each(Gpu& device, int block_size, std::int64_t count, const Step& step) {
  if (count == 0) return;
  const auto blocks = static_cast<unsigned>((count + block_size - 1) / block_size);
  each_kernel<<<blocks, block_size, 0, device.stream()>>>(count, step);
  check_launch("starting a kernel");
}

}  // namespace calotype::gpu

/// Compiles the kernel of a step. Use it in namespace calotype.
#define CALOTYPE_LAUNCH_EACH(Step) \
  template void gpu::launch_each(Gpu&, int, std::int64_t, const Step&)

/// The same for a step that is a template on the number type.
#define CALOTYPE_LAUNCH_EACH_REAL(Step) \
  CALOTYPE_LAUNCH_EACH(Step<float>);    \
  CALOTYPE_LAUNCH_EACH(Step<double>)
