#pragma once

#include <cuda_runtime_api.h>

#include "calotype/array.hpp"

namespace calotype {

/// Copies a device view's elements to `target` on the device, without gaps.
void pack_on_device(const View& source, void* target, cudaStream_t stream);

}  // namespace calotype
