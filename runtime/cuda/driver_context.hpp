#pragma once

#include <cuda_runtime_api.h>

#include <optional>

struct CUctx_st;  // NOLINT(readability-identifier-naming): what CUcontext points to

namespace calotype {

/// The driver's context that we work in. It is pushed around our calls and popped after them, so
/// an app's own current device or context is neither used nor disturbed.
class DriverContext {
 public:
  /// That of the caller's stream, if it is a real one; else the device's primary context.
  DriverContext(int device, std::optional<cudaStream_t> stream);

  void push() const;
  void pop() const noexcept;

  /// Calls a function that frees something, from any thread and any destructor.
  template <class Handle>
  auto releasing(cudaError_t (*release)(Handle)) const {
    return [context = *this, release](Handle handle) noexcept {
      if (!context.try_push()) return;  // The driver has shut down, and freed it already.
      release(handle);
      context.pop();
    };
  }

 private:
  bool try_push() const noexcept;

  CUctx_st* context_ = nullptr;
};

}  // namespace calotype
