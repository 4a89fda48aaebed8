#include "runtime/engine.hpp"

#include <atomic>

#include "runtime/fail.hpp"
#include "runtime/pack.hpp"

namespace calotype {
namespace {

Device resolved(Device device) {
  if (device.threads < 0 || device.threads > Device::max_threads) {
    fail(Error::Kind::invalid_option, "threads must be from 1 to {}, or 0 for all, not {}",
         Device::max_threads, device.threads);
  }
  if (device.threads == 0) device.threads = available_threads();
  return device;
}

Array allocate_from(MemoryPool& pool, Location location, DType type, const Dims& shape) {
  const std::size_t bytes = View(nullptr, type, shape).bytes();
  // Large planes that are read side by side must not all start in the same set of the cache.
  constexpr std::size_t page = 4096;
  static std::atomic<std::size_t> planes = 0;
  const bool staggered = location.is_host() && bytes >= 256 * page;
  std::shared_ptr<void> block = pool.share(staggered ? bytes + page : bytes);
  const std::size_t offset = staggered ? planes++ * 768 % page : 0;
  const View view(static_cast<std::byte*>(block.get()) + offset, type, shape, location);
  return {view, std::move(block)};
}

}  // namespace

Engine::Engine(const Device& device)
    : device_(resolved(device)),
      profile_(device.location.is_host() ? chosen_cpu_profile() : Profile::cuda),
      threads_(device_.threads),
      gpu_(device.location.is_host() ? nullptr : open_gpu(device)),
      host_pool_(std::make_shared<MemoryPool>(MemoryPool::host_source())),
      clock_(gpu_.get()) {
  if (gpu_) device_.stream = gpu_->stream();
}

Array Engine::allocate(DType type, const Dims& shape) {
  return allocate_from(gpu_ ? gpu_->device_pool() : *host_pool_, location(), type, shape);
}

Array Engine::allocate_host(DType type, const Dims& shape) {
  return allocate_from(gpu_ ? gpu_->pinned_pool() : *host_pool_, Location::host(), type, shape);
}

void Engine::copy(const View& source, const View& target) {
  require_reachable(source);
  if (source.empty()) return;
  if (source.location().is_host() && target.location().is_host()) {
    pack(source, target.data(), threads_);
  } else {
    gpu_->copy(source, target, threads_);
  }
}

Array Engine::copy_to_device(const View& source) {
  Array target = allocate(source.type(), source.shape());
  copy(source, target);
  return target;
}

Array Engine::queue_copy_to_host(const View& source) {
  if (source.rank() == 0) return {};
  Array target = allocate_host(source.type(), source.shape());
  copy(source, target);
  return target;
}

Array Engine::on_device(const View& source) {
  require_reachable(source);
  return source.location() == location() ? Array(source, nullptr) : copy_to_device(source);
}

void Engine::synchronize() {
  if (gpu_) gpu_->synchronize();
}

MemoryUse Engine::memory_use() const {
  const MemoryPool::Use host = host_pool_->use();
  if (!gpu_) return {host.peak_bytes, 0, host.system_allocations};
  const MemoryPool::Use pinned = gpu_->pinned_pool().use();
  const MemoryPool::Use device = gpu_->device_pool().use();
  return {host.peak_bytes + pinned.peak_bytes, device.peak_bytes,
          host.system_allocations + pinned.system_allocations + device.system_allocations};
}

void Engine::trim() {
  host_pool_->trim();
  if (!gpu_) return;
  gpu_->synchronize();
  gpu_->pinned_pool().trim();
  gpu_->device_pool().trim();
}

const KernelBuild& Engine::build_of(const Kernel& kernel) const {
  if (const auto found = substitutes_.find(kernel.name); found != substitutes_.end()) {
    return *found->second;
  }
  const KernelBuild* build = kernel.builds[static_cast<int>(profile_)];
  if (build == nullptr) {
    fail(Error::Kind::internal, "kernel {} is not built for {}", kernel.name, name_of(profile_));
  }
  return *build;
}

int Engine::knob(const Kernel& kernel, std::string_view name) const {
  for (const KnobValue& knob : build_of(kernel).knobs) {
    if (knob.name == name) return knob.value;
  }
  fail(Error::Kind::internal, "kernel {} has no knob {} for {}", kernel.name, name,
       name_of(profile_));
}

void Engine::substitute(std::string_view kernel, const KernelBuild* build) {
  substitutes_.erase(std::string(kernel));
  if (build != nullptr) substitutes_.emplace(kernel, build);
}

void Engine::require_reachable(const View& view) const {
  if (view.data() == nullptr && !view.empty()) {
    fail(Error::Kind::invalid_input, "a view of shape {} has no data", view.shape().text());
  }
  if (!view.location().is_host() && view.location() != location()) {
    fail(Error::Kind::invalid_input, "the data is on cuda:{}, but the context is on {}",
         view.location().gpu, device_.name());
  }
}

}  // namespace calotype
