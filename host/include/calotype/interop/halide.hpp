// View to and from halide_buffer_t, without a copy. The app supplies HalideRuntime.h.
// Halide's dimensions (x, y, channel) are a view's (columns, rows, channels).
#pragma once

#include <HalideRuntime.h>

#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include "calotype/array.hpp"
#include "calotype/error.hpp"
#include "calotype/interop/element_type.hpp"

namespace calotype {

/// The buffer's host memory; or, given a GPU, the memory that Halide's CUDA runtime holds there.
/// That side must be up to date. The buffer's minimum corner becomes index 0.
inline View from_halide(const halide_buffer_t& buffer, Location location = Location::host()) {
  const bool on_host = location.is_host();
  // NOLINTNEXTLINE(performance-no-int-to-ptr): Halide keeps CUDA's pointer as an integer.
  const void* data = on_host ? buffer.host : reinterpret_cast<const void*>(buffer.device);
  if (data == nullptr || (on_host ? buffer.device_dirty() : buffer.host_dirty())) {
    throw Error(Error::Kind::invalid_input,
                on_host ? "the Halide buffer's host memory is absent or stale: copy it to the host"
                        : "the Halide buffer's GPU memory is absent or stale: copy it to the GPU");
  }
  if (buffer.dimensions > Dims::max_rank) {
    throw Error(Error::Kind::invalid_input, "a Halide buffer may have at most four dimensions");
  }
  std::array<std::int64_t, Dims::max_rank> shape{};
  std::array<std::int64_t, Dims::max_rank> strides{};
  for (int axis = 0; axis < buffer.dimensions; ++axis) {
    shape[axis] = buffer.dim[axis].extent;
    strides[axis] = buffer.dim[axis].stride;
  }
  const View view(data, detail::dtype_of({buffer.type.code, buffer.type.bits, buffer.type.lanes}),
                  Dims(std::span(shape).first(buffer.dimensions)),
                  Dims(std::span(strides).first(buffer.dimensions)), location);
  return view.rank() > 1 ? view.transposed() : view;
}

/// A halide_buffer_t on a view's memory. It converts to the pointer that a Halide pipeline takes.
class HalideView {
 public:
  /// A view on a GPU needs the app's halide_cuda_device_interface().
  explicit HalideView(const View& view, const halide_device_interface_t* cuda = nullptr) {
    const View swapped = view.rank() > 1 ? view.transposed() : view;
    for (int axis = 0; axis < view.rank(); ++axis) {
      dimensions_[axis] = {0, narrow(swapped.shape()[axis]), narrow(swapped.strides()[axis])};
    }
    const detail::ElementType element = detail::element_type_of(view.type());
    buffer_.type = halide_type_t(static_cast<halide_type_code_t>(element.code), element.bits);
    buffer_.dimensions = view.rank();
    buffer_.dim = dimensions_.data();
    if (view.location().is_host()) {
      buffer_.host = static_cast<std::uint8_t*>(view.data());
      buffer_.set_host_dirty();
    } else if (cuda != nullptr) {
      buffer_.device = reinterpret_cast<std::uintptr_t>(view.data());
      buffer_.device_interface = cuda;
    } else {
      throw Error(Error::Kind::invalid_input, "a view on a GPU needs Halide's CUDA interface");
    }
  }
  HalideView(const HalideView&) = delete;
  HalideView& operator=(const HalideView&) = delete;

  operator halide_buffer_t*() { return &buffer_; }
  halide_buffer_t& operator*() { return buffer_; }
  halide_buffer_t* operator->() { return &buffer_; }

 private:
  static std::int32_t narrow(std::int64_t value) {
    if (!std::in_range<std::int32_t>(value)) {
      throw Error(Error::Kind::invalid_input, "Halide's extents and strides must fit in 32 bits");
    }
    return static_cast<std::int32_t>(value);
  }

  std::array<halide_dimension_t, Dims::max_rank> dimensions_;
  halide_buffer_t buffer_{};
};

}  // namespace calotype
