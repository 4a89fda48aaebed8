// Generated code reaches threads, memory, the GPU and error handling through Halide's runtime.
// halide_hooks.cpp replaces those entry points with the calling engine's own.
#pragma once

#include <exception>
#include <mutex>
#include <string_view>

#include "runtime/engine.hpp"

struct halide_device_interface_t;  // NOLINT(readability-identifier-naming): Halide's name

namespace calotype {

/// The user context of one call into generated code. Exceptions cannot pass through that code, so
/// the first failure waits here until it returns.
class KernelCall {
 public:
  KernelCall(Engine& engine, const void* fatbin) : engine_(engine), fatbin_(fatbin) {}

  Engine& engine() const { return engine_; }
  const void* fatbin() const { return fatbin_; }

  void record(std::exception_ptr failure) noexcept;
  [[noreturn]] void raise(std::string_view kernel, int status) const;

 private:
  Engine& engine_;
  const void* fatbin_;
  std::mutex mutex_;
  std::exception_ptr failure_;
};

/// Marks a halide_buffer_t whose `device` field is a CUDA pointer.
const halide_device_interface_t* device_interface();

}  // namespace calotype
