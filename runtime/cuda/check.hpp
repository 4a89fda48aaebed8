#pragma once

#include <cuda_runtime_api.h>

namespace calotype {

/// Throws an Error that names `what` unless `status` is success.
void check_cuda(cudaError_t status, const char* what);

/// After each hand-written launch.
inline void check_launch(const char* kernel) { check_cuda(cudaGetLastError(), kernel); }

}  // namespace calotype
