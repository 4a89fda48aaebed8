#pragma once

#include <cuda_runtime_api.h>

#include <map>
#include <utility>

#include "runtime/gpu.hpp"

namespace calotype {

/// Launches generated kernels from their embedded machine code. Halide's own launcher compiles PTX
/// at first use, and limits each kernel to 64 registers and 48 KB of shared memory.
class Launcher {
 public:
  explicit Launcher(int device) : device_(device) {}

  void launch(const Gpu::Launch& launch, cudaStream_t stream);

 private:
  cudaKernel_t load(const Gpu::Launch& launch) const;

  int device_;
  std::map<std::pair<const void*, const char*>, cudaKernel_t> kernels_;
};

}  // namespace calotype
