#pragma once

#include <map>
#include <memory>
#include <string_view>

#include "calotype/array.hpp"
#include "calotype/context.hpp"

#include "runtime/gpu.hpp"
#include "runtime/kernel_clock.hpp"
#include "runtime/kernel_table.hpp"
#include "runtime/memory_pool.hpp"
#include "runtime/profile.hpp"
#include "runtime/thread_pool.hpp"

namespace calotype {

/// What a Context is made of, as the pipelines see it.
class Engine {
 public:
  /// Makes the engine's GPU current, and puts the caller's back. Each public entry point holds one.
  class Scope {
   public:
    explicit Scope(Engine& engine) : gpu_(engine.gpu_.get()) {
      if (gpu_ != nullptr) gpu_->enter();
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() {
      if (gpu_ != nullptr) gpu_->leave();
    }

   private:
    Gpu* gpu_;
  };

  explicit Engine(const Device& device);

  const Device& device() const { return device_; }
  Location location() const { return device_.location; }
  /// The profile of the device's kernels: `cuda`, or the one chosen for this processor.
  Profile profile() const { return profile_; }
  ThreadPool& threads() { return threads_; }
  /// Only on a CUDA device.
  Gpu& gpu() const { return *gpu_; }
  MemoryPool& host_pool() const { return *host_pool_; }
  KernelClock& clock() { return clock_; }

  /// Packed and uninitialised, on the engine's device.
  Array allocate(DType type, const Dims& shape);
  template <class T>
  Array allocate(const Dims& shape) {
    return allocate(dtype_of<T>(), shape);
  }
  /// Packed and uninitialised, on the host; page-locked if the engine has a GPU.
  Array allocate_host(DType type, const Dims& shape);

  /// Copies any view into a packed one of its type and size, in the stream's order. A host source
  /// has been read when this returns; a host target is valid after synchronize().
  void copy(const View& source, const View& target);
  /// A packed copy on the engine's device.
  Array copy_to_device(const View& source);
  /// A packed copy on the host, valid after synchronize().
  Array queue_copy_to_host(const View& source);
  /// The view itself, unowned, if it is on the engine's device already; else a copy there.
  Array on_device(const View& source);
  void synchronize();

  MemoryUse memory_use() const;
  void trim();

  /// The kernel as this engine runs it.
  const KernelBuild& build_of(const Kernel& kernel) const;
  /// A knob of the kernel's schedule.
  int knob(const Kernel& kernel, std::string_view name) const;
  /// For the tuner: from now on the kernel is `build`, which must outlive the plans made with it.
  /// Null brings back the table's own.
  void substitute(std::string_view kernel, const KernelBuild* build);

 private:
  void require_reachable(const View& view) const;

  Device device_;
  Profile profile_;
  ThreadPool threads_;
  std::unique_ptr<Gpu> gpu_;
  std::shared_ptr<MemoryPool> host_pool_;
  KernelClock clock_;
  std::map<std::string, const KernelBuild*, std::less<>> substitutes_;
};

}  // namespace calotype
