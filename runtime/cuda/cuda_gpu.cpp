#include <cuda_runtime_api.h>

#include <algorithm>

#include "runtime/cuda/check.hpp"
#include "runtime/cuda/driver_context.hpp"
#include "runtime/cuda/launcher.hpp"
#include "runtime/cuda/pack.hpp"
#include "runtime/fail.hpp"
#include "runtime/gpu.hpp"
#include "runtime/pack.hpp"

namespace calotype {
namespace {

/// Host data goes up in pieces of this size: threads fill one while the bus carries another.
constexpr std::size_t staging_bytes = std::size_t{4} << 20;

using Event = std::shared_ptr<CUevent_st>;

/// The block, or null if memory ran out, which the pool reports itself.
void* unless_exhausted(cudaError_t status, void* block) {
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    return nullptr;
  }
  check_cuda(status, "allocating memory");
  return block;
}

void* acquire_device(std::size_t bytes) {
  void* block = nullptr;
  const cudaError_t status = cudaMalloc(&block, bytes);
  return unless_exhausted(status, block);
}

void* acquire_pinned(std::size_t bytes) {
  void* block = nullptr;
  const cudaError_t status = cudaMallocHost(&block, bytes);
  return unless_exhausted(status, block);
}

/// The number of GPUs; when it is 0, `why_none` says why.
int count_gpus(std::string& why_none) {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess) return count;
  cudaGetLastError();
  int driver = 0;
  cudaDriverGetVersion(&driver);
  why_none = driver == 0 ? "no NVIDIA driver was found" : cudaGetErrorString(status);
  return 0;
}

class CudaGpu final : public Gpu {
 public:
  explicit CudaGpu(const Device& device)
      : context_(device.location.gpu, device.stream), launcher_(device.location.gpu) {
    check_cuda(cudaDeviceGetAttribute(&multiprocessors_, cudaDevAttrMultiProcessorCount,
                                      device.location.gpu),
               "opening the device");
    if (device.stream) {
      stream_ = *device.stream;
      return;
    }
    enter();
    // A blocking stream, so that what an app queued on the default stream comes first. The Python
    // module counts on it.
    const cudaError_t status = cudaStreamCreate(&stream_);
    leave();
    check_cuda(status, "making a stream");
    own_stream_.reset(stream_, context_.releasing(cudaStreamDestroy));
  }

  cudaStream_t stream() const override { return stream_; }
  int multiprocessors() const override { return multiprocessors_; }
  MemoryPool& device_pool() override { return *device_pool_; }
  MemoryPool& pinned_pool() override { return *pinned_pool_; }

  void enter() override { context_.push(); }
  void leave() noexcept override { context_.pop(); }

  void copy(const View& source, const View& target, ThreadPool& threads) override {
    if (source.location().is_host()) {
      upload(source, static_cast<std::byte*>(target.data()), threads);
    } else if (source.is_packed()) {
      copy_bytes(source.data(), target.data(), source.bytes());
    } else if (target.location().is_host()) {
      const std::shared_ptr<void> packed = device_pool_->share(source.bytes());
      pack_on_device(source, packed.get(), stream_);
      copy_bytes(packed.get(), target.data(), source.bytes());
    } else {
      pack_on_device(source, target.data(), stream_);
    }
  }

  void launch(const Launch& launch) override { launcher_.launch(launch, stream_); }

  void synchronize() override { check_cuda(cudaStreamSynchronize(stream_), "a queued kernel"); }

  std::shared_ptr<void> mark() override {
    Event event = make_event(cudaEventDefault);
    check_cuda(cudaEventRecord(event.get(), stream_), "recording an event");
    return event;
  }

  double seconds_between(void* earlier, void* later) override {
    auto* const end = static_cast<cudaEvent_t>(later);
    float milliseconds = 0;
    check_cuda(cudaEventSynchronize(end), "a queued kernel");
    check_cuda(cudaEventElapsedTime(&milliseconds, static_cast<cudaEvent_t>(earlier), end),
               "timing a kernel");
    return milliseconds / 1e3;
  }

 private:
  struct Staging {
    std::shared_ptr<void> block;
    std::size_t bytes = 0;
    Event sent;
  };

  Event make_event(unsigned flags) const {
    cudaEvent_t event = nullptr;
    check_cuda(cudaEventCreateWithFlags(&event, flags), "making an event");
    return {event, context_.releasing(cudaEventDestroy)};
  }

  void copy_bytes(const void* source, void* target, std::size_t bytes) {
    check_cuda(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, stream_), "a copy");
  }

  /// The driver stages pageable memory too, but on one thread, at a fifth of the bus's speed.
  void upload(const View& source, std::byte* target, ThreadPool& threads) {
    const std::size_t row_bytes = source.bytes() / source.rows();
    const auto rows_per_piece = std::max<std::int64_t>(1, staging_bytes / row_bytes);
    for (std::int64_t row = 0; row < source.rows(); row += rows_per_piece) {
      const View piece = source.slice(0, row, std::min(source.rows(), row + rows_per_piece));
      Staging& staging = staging_[uploads_++ % staging_.size()];
      if (!staging.sent) staging.sent = make_event(cudaEventDisableTiming);
      check_cuda(cudaEventSynchronize(staging.sent.get()), "an upload");
      if (staging.bytes < piece.bytes()) {
        staging.block = pinned_pool_->share(std::max(staging_bytes, piece.bytes()));
        staging.bytes = std::max(staging_bytes, piece.bytes());
      }
      pack(piece, staging.block.get(), threads, NextReader::gpu);
      copy_bytes(staging.block.get(), target + row * row_bytes, piece.bytes());
      check_cuda(cudaEventRecord(staging.sent.get(), stream_), "an upload");
    }
  }

  DriverContext context_;
  int multiprocessors_ = 0;
  cudaStream_t stream_ = nullptr;
  std::shared_ptr<CUstream_st> own_stream_;
  std::shared_ptr<MemoryPool> device_pool_ = std::make_shared<MemoryPool>(
      MemoryPool::Source{"GPU", acquire_device, context_.releasing(cudaFree)});
  std::shared_ptr<MemoryPool> pinned_pool_ = std::make_shared<MemoryPool>(
      MemoryPool::Source{"page-locked host", acquire_pinned, context_.releasing(cudaFreeHost)});
  std::array<Staging, 3> staging_;
  std::size_t uploads_ = 0;
  Launcher launcher_;
};

}  // namespace

std::unique_ptr<Gpu> open_gpu(const Device& device) {
  std::string why_none;
  const int count = count_gpus(why_none);
  if (count == 0) fail(Error::Kind::device, "cannot use {}: {}", device.name(), why_none);
  if (device.location.gpu >= count) {
    fail(Error::Kind::device, "cannot use {}: the last GPU is cuda:{}", device.name(), count - 1);
  }
  return std::make_unique<CudaGpu>(device);
}

void describe_gpus(Capabilities& capabilities, bool probe) {
  capabilities.built_with_cuda = true;
  const int count = probe ? count_gpus(capabilities.why_no_gpu) : 0;
  for (int index = 0; index < count; ++index) {
    cudaDeviceProp properties{};
    check_cuda(cudaGetDeviceProperties(&properties, index), "listing the GPUs");
    capabilities.gpus.push_back(
        {properties.name, 10 * properties.major + properties.minor, properties.totalGlobalMem});
  }
}

}  // namespace calotype
