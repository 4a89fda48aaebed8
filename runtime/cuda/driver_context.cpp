#include "runtime/cuda/driver_context.hpp"

#include <cuda.h>

#include "runtime/cuda/check.hpp"
#include "runtime/fail.hpp"

namespace calotype {
namespace {

/// Looked up through the runtime, so that a program without a driver still starts.
template <class Function>
Function driver_function(const char* name) {
  constexpr unsigned version = 12000;
  void* address = nullptr;
  check_cuda(cudaGetDriverEntryPointByVersion(name, &address, version, cudaEnableDefault), name);
  if (address == nullptr) fail(Error::Kind::device, "the NVIDIA driver has no {}", name);
  return reinterpret_cast<Function>(address);
}

struct Driver {
  CUresult (*retain_primary)(CUcontext*, CUdevice) =
      driver_function<decltype(retain_primary)>("cuDevicePrimaryCtxRetain");
  CUresult (*context_of)(CUstream,
                         CUcontext*) = driver_function<decltype(context_of)>("cuStreamGetCtx");
  CUresult (*current_device)(CUdevice*) =
      driver_function<decltype(current_device)>("cuCtxGetDevice");
  CUresult (*push)(CUcontext) = driver_function<decltype(push)>("cuCtxPushCurrent");
  CUresult (*pop)(CUcontext*) = driver_function<decltype(pop)>("cuCtxPopCurrent");
};

/// It can only throw at its first call, which is a DriverContext's constructor.
const Driver& driver() {
  static const Driver functions;
  return functions;
}

/// The driver's codes are the runtime's, wherever both have one.
void check_driver(CUresult status, const char* what) {
  check_cuda(static_cast<cudaError_t>(status), what);
}

}  // namespace

DriverContext::DriverContext(int device, std::optional<cudaStream_t> stream) {
  if (!stream || *stream == nullptr || *stream == cudaStreamLegacy ||
      *stream == cudaStreamPerThread) {
    // Never released, as the CUDA runtime never does: results may outlive every Context.
    check_driver(driver().retain_primary(&context_, device), "opening the device");
    return;
  }
  check_driver(driver().context_of(*stream, &context_), "finding the stream's context");
  CUdevice owner = -1;
  push();
  driver().current_device(&owner);
  pop();
  if (owner != device)
    fail(Error::Kind::device, "the stream is on cuda:{}, not cuda:{}", owner, device);
}

void DriverContext::push() const { check_driver(driver().push(context_), "choosing the device"); }

// NOLINTBEGIN(bugprone-exception-escape): see driver()
bool DriverContext::try_push() const noexcept { return driver().push(context_) == CUDA_SUCCESS; }

void DriverContext::pop() const noexcept {
  CUcontext ours = nullptr;
  driver().pop(&ours);
}
// NOLINTEND(bugprone-exception-escape)

}  // namespace calotype
