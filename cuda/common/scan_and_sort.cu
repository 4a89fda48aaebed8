#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include "cuda/common/launch.hpp"
#include "runtime/cuda/check.hpp"

namespace calotype::gpu {
namespace {

struct ValueOrZero {
  const std::uint64_t* values;
  std::int64_t count;

  __host__ __device__ std::uint64_t operator()(std::int64_t index) const {
    return index < count ? values[index] : 0;
  }
};

/// CUB's protocol: a first call without storage says how much the second needs.
template <class Algorithm>
void run_with_storage(Gpu& device, const char* what, Algorithm algorithm) {
  std::size_t bytes = 0;
  check_cuda(algorithm(nullptr, bytes), what);
  const std::shared_ptr<void> storage = device.device_pool().share(bytes);
  check_cuda(algorithm(storage.get(), bytes), what);
}

}  // namespace

void exclusive_sum(Gpu& device, std::uint64_t* values, std::int64_t count) {
  run_with_storage(device, "a prefix sum", [&](void* storage, std::size_t& bytes) {
    const auto padded = thrust::make_transform_iterator(thrust::counting_iterator<std::int64_t>(0),
                                                        ValueOrZero{values, count});
    return cub::DeviceScan::ExclusiveSum(storage, bytes, padded, values, count + 1,
                                         device.stream());
  });
}

std::uint64_t* sort_by_high_half(Gpu& device, std::uint64_t* items, std::uint64_t* spare,
                                 std::int64_t count) {
  cub::DoubleBuffer<std::uint64_t> buffers(items, spare);
  run_with_storage(device, "a sort", [&](void* storage, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(storage, bytes, buffers, static_cast<int>(count), 32, 64,
                                          device.stream());
  });
  return buffers.Current();
}

}  // namespace calotype::gpu
