#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "calotype/array.hpp"

struct CUstream_st;  // NOLINT(readability-identifier-naming): what cudaStream_t points to

namespace calotype {

class Engine;

/// Where a context computes.
struct Device {
  static constexpr int max_threads = 1024;
  Location location;
  /// Host threads, the caller's included. 0 takes every processor that the process may use.
  int threads = 0;
  /// The caller's stream, which must outlive the context. Without one the context makes its own.
  std::optional<CUstream_st*> stream = {};

  static Device cpu(int threads = 0) { return {Location::host(), threads}; }
  static Device cuda(int index = 0) { return {Location::cuda(index)}; }
  static Device cuda(int index, CUstream_st* stream) { return {Location::cuda(index), 0, stream}; }
  /// Reads "cpu", "cuda" or "cuda:N".
  static Device parse(std::string_view name);
  std::string name() const;
};

/// Told the fraction of a run that is done, by one thread at a time. Returning false cancels.
using Progress = std::function<bool(double)>;

/// What a context's pools have taken from the system.
struct MemoryUse {
  std::size_t peak_host_bytes = 0;
  std::size_t peak_device_bytes = 0;
  std::size_t system_allocations = 0;  ///< Stops growing once the pipelines are warm.
};

/// Threads, memory pools and a stream, for the pipelines planned on it. Copies share them.
/// One thread at a time may use a context; different contexts are independent.
class Context {
 public:
  explicit Context(const Device& device = Device::cpu());

  /// The device as it was resolved: with the real thread count, and the stream in use.
  const Device& device() const;

  /// A packed, uninitialised array on this context's device.
  Array allocate(DType type, const Dims& shape) const;
  /// A packed copy on this context's device. The source may be reused as soon as this returns.
  Array copy_to_device(const View& source) const;
  /// A packed copy in host memory. Waits for the stream.
  Array copy_to_host(const View& source) const;
  /// Waits for all the work queued on the stream.
  void synchronize() const;

  MemoryUse memory_use() const;
  /// Returns the pools' idle memory to the system.
  void trim() const;

  /// For the pipelines' own use.
  Engine& engine() const { return *engine_; }

 private:
  std::shared_ptr<Engine> engine_;
};

struct GpuInfo {
  std::string name;
  int compute_capability = 0;  ///< 90 for sm_90.
  std::size_t memory_bytes = 0;
};

/// What this build and this machine can do.
struct Capabilities {
  std::string version;
  std::string cpu_name;
  std::string cpu_profile;                ///< The profile in use: generic, avx2 or avx512.
  std::vector<std::string> cpu_profiles;  ///< Every profile that this processor can run.
  int threads = 0;
  bool built_with_cuda = false;
  std::vector<GpuInfo> gpus;
  std::string why_no_gpu;  ///< Empty when there is one.
};

/// Listing the GPUs starts the driver, which can take a second; `with_gpus = false` skips that.
Capabilities capabilities(bool with_gpus = true);

}  // namespace calotype
