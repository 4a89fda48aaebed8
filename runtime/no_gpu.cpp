// Stands in for runtime/cuda/ in a build without the CUDA toolkit.
#include "runtime/fail.hpp"
#include "runtime/gpu.hpp"

namespace calotype {

constexpr const char* reason = "this build has no CUDA support, which needs nvcc 12.8 or later";

std::unique_ptr<Gpu> open_gpu(const Device& device) {
  fail(Error::Kind::device, "cannot use {}: {}", device.name(), reason);
}

void describe_gpus(Capabilities& capabilities, bool /*probe*/) { capabilities.why_no_gpu = reason; }

}  // namespace calotype
