#include "runtime/cuda/check.hpp"

#include "runtime/fail.hpp"

namespace calotype {

void check_cuda(cudaError_t status, const char* what) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Or the next launch would be blamed for it.
  fail(status == cudaErrorMemoryAllocation ? Error::Kind::out_of_memory : Error::Kind::device,
       "CUDA failed in {}: {}", what, cudaGetErrorString(status));
}

}  // namespace calotype
