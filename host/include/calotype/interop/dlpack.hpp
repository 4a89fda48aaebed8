// View to and from DLPack tensors, without a copy. The app supplies dlpack.h, version 0.6 or later.
#pragma once

#include <dlpack/dlpack.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "calotype/array.hpp"
#include "calotype/error.hpp"
#include "calotype/interop/element_type.hpp"

namespace calotype {

inline View from_dlpack(const DLTensor& tensor) {
  const DLDeviceType device = tensor.device.device_type;
  const bool on_gpu = device == kDLCUDA || device == kDLCUDAManaged;
  if (!on_gpu && device != kDLCPU && device != kDLCUDAHost) {
    throw Error(Error::Kind::invalid_input, "a DLPack tensor must be in host or CUDA memory");
  }
  const Location location = on_gpu ? Location::cuda(tensor.device.device_id) : Location::host();
  const DType type = detail::dtype_of({tensor.dtype.code, tensor.dtype.bits, tensor.dtype.lanes});
  const void* data = static_cast<const std::byte*>(tensor.data) + tensor.byte_offset;
  const Dims shape(std::span(tensor.shape, tensor.ndim));
  if (tensor.strides == nullptr) return {data, type, shape, location};
  return {data, type, shape, Dims(std::span(tensor.strides, tensor.ndim)), location};
}

/// Takes the tensor over, even on failure: its deleter runs when the last copy of the array goes.
inline Array from_dlpack(DLManagedTensor* tensor) {
  const std::shared_ptr<DLManagedTensor> owner(tensor, [](DLManagedTensor* managed) {
    if (managed->deleter != nullptr) managed->deleter(managed);
  });
  return {from_dlpack(tensor->dl_tensor), owner};
}

/// A tensor that keeps the array's memory alive until the receiver calls its deleter.
/// For memory that you keep alive yourself, pass `Array(view, nullptr)`.
[[nodiscard]] inline DLManagedTensor* to_dlpack(const Array& array) {
  struct Export {
    Array array;
    DLManagedTensor managed;
  };
  const auto release = [](DLManagedTensor* self) {
    delete static_cast<Export*>(self->manager_ctx);
  };
  const detail::ElementType element = detail::element_type_of(array.type());
  const Location location = array.location();
  const DLTensor tensor{
      .data = array.data(),
      .device = location.is_host() ? DLDevice{kDLCPU, 0} : DLDevice{kDLCUDA, location.gpu},
      // A default-made array has no axes and no elements; to DLPack no axes means one element.
      .ndim = array.rank() > 0 ? array.rank() : 1,
      .dtype = {static_cast<std::uint8_t>(element.code), static_cast<std::uint8_t>(element.bits),
                1},
      .shape = nullptr,
      .strides = nullptr,
      .byte_offset = 0};
  auto* held = new Export{array, {tensor, nullptr, release}};
  held->managed.manager_ctx = held;
  held->managed.dl_tensor.shape = const_cast<std::int64_t*>(held->array.shape().begin());
  held->managed.dl_tensor.strides = const_cast<std::int64_t*>(held->array.strides().begin());
  return &held->managed;
}

}  // namespace calotype
