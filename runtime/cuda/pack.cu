#include <cstdint>

#include "runtime/cuda/check.hpp"
#include "runtime/cuda/pack.hpp"

namespace calotype {
namespace {

constexpr int block_size = 256;

struct Layout {
  int rank;
  std::int64_t size;
  std::int64_t shape[Dims::max_rank];
  std::int64_t strides[Dims::max_rank];
};

template <class T>
__global__ void pack_kernel(const T* source, T* target, const __grid_constant__ Layout layout) {
  const std::int64_t index = std::int64_t{blockIdx.x} * block_size + threadIdx.x;
  if (index >= layout.size) return;
  std::int64_t rest = index;
  std::int64_t offset = 0;
  for (int axis = layout.rank - 1; axis >= 0; --axis) {
    offset += rest % layout.shape[axis] * layout.strides[axis];
    rest /= layout.shape[axis];
  }
  target[index] = source[offset];
}

}  // namespace

void pack_on_device(const View& source, void* target, cudaStream_t stream) {
  Layout layout{source.rank(), source.size(), {}, {}};
  for (int axis = 0; axis < source.rank(); ++axis) {
    layout.shape[axis] = source.shape()[axis];
    layout.strides[axis] = source.strides()[axis];
  }
  const auto blocks = static_cast<unsigned>((layout.size + block_size - 1) / block_size);
  visit(source.type(), [&](auto zero) {
    using T = decltype(zero);
    pack_kernel<<<blocks, block_size, 0, stream>>>(source.pointer<T>(), static_cast<T*>(target),
                                                   layout);
  });
  check_launch("packing a view");
}

}  // namespace calotype
