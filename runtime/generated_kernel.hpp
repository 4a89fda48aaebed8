#pragma once

#include <HalideRuntime.h>

#include <array>
#include <initializer_list>
#include <span>
#include <string_view>
#include <type_traits>

#include "calotype/array.hpp"

#include "runtime/engine.hpp"

namespace calotype {

/// A view as a generated kernel takes it. Halide lists axes innermost first, so (rows, columns)
/// becomes (x, y); `origin` gives the coordinates of the first element in that order.
class KernelBuffer {
 public:
  KernelBuffer(const View& view, std::initializer_list<int> origin = {});
  KernelBuffer(const KernelBuffer&) = delete;
  KernelBuffer& operator=(const KernelBuffer&) = delete;

  halide_buffer_t* get() const { return &buffer_; }

 private:
  std::array<halide_dimension_t, Dims::max_rank> dimensions_;
  mutable halide_buffer_t buffer_{};
};

/// One variant of a generated kernel, looked up in the table when a pipeline is planned.
class GeneratedKernel {
 public:
  GeneratedKernel(Engine& engine, const Kernel& kernel, std::string_view variant);

  /// Takes the generator's inputs, then its outputs: KernelBuffers, and scalars of the exact type.
  /// On the CPU several threads may call at once; on a GPU the work is queued on the stream.
  template <class... Arguments>
  void operator()(const Arguments&... arguments) const {
    const std::array<Argument, sizeof...(Arguments)> erased{erase(arguments)...};
    call(erased);
  }

  /// Takes Halide's own list of addresses, and fills in its first, the user context.
  void call_unchecked(std::span<void*> addresses) const;

 private:
  struct Argument {
    void* address;
    halide_type_t type;
    bool is_buffer;
  };

  static Argument erase(const KernelBuffer& buffer) {
    return {buffer.get(), buffer.get()->type, true};
  }
  template <class Scalar>
    requires std::is_arithmetic_v<Scalar>
  static Argument erase(const Scalar& scalar) {
    return {const_cast<Scalar*>(&scalar), halide_type_of<Scalar>(), false};
  }

  void call(std::span<const Argument> arguments) const;

  Engine* engine_;
  std::string_view name_;
  const KernelVariant* variant_;
};

}  // namespace calotype
