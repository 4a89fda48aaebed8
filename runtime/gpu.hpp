#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "calotype/array.hpp"
#include "calotype/context.hpp"

#include "runtime/memory_pool.hpp"
#include "runtime/thread_pool.hpp"

namespace calotype {

/// One stream on one CUDA device. All of CUDA that the runtime needs is behind this interface, so
/// the rest builds without the toolkit. Calls need the device current: see Engine::Scope.
class Gpu {
 public:
  /// A kernel of a generated module.
  struct Launch {
    const void* fatbin;
    const char* entry;
    std::array<int, 3> blocks;
    std::array<int, 3> threads;
    int shared_bytes;
    void** arguments;
  };

  virtual ~Gpu() = default;

  virtual CUstream_st* stream() const = 0;
  virtual int multiprocessors() const = 0;
  virtual MemoryPool& device_pool() = 0;
  /// Page-locked host memory, which the device reads and writes at the full speed of the bus.
  virtual MemoryPool& pinned_pool() = 0;

  /// Makes this device the calling thread's, and puts back what the thread had before.
  virtual void enter() = 0;
  virtual void leave() noexcept = 0;

  /// Queues a copy from any view, on either side, into a packed one; at least one is on the device.
  /// A host source has been read when this returns; a host target is valid after synchronize().
  virtual void copy(const View& source, const View& target, ThreadPool& threads) = 0;
  virtual void launch(const Launch& launch) = 0;
  virtual void synchronize() = 0;

  /// Marks the present end of the stream.
  virtual std::shared_ptr<void> mark() = 0;
  /// Waits for the later mark.
  virtual double seconds_between(void* earlier, void* later) = 0;
};

/// Throws Error::Kind::device, with the reason, if the device cannot be used.
std::unique_ptr<Gpu> open_gpu(const Device& device);

/// Fills in `built_with_cuda`, and with `probe` also `gpus` and `why_no_gpu`.
void describe_gpus(Capabilities& capabilities, bool probe);

}  // namespace calotype
