// Small moves between the host and an engine's device.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/engine.hpp"

namespace calotype {

/// A packed copy on the host. Waits for the stream.
Array host_copy(Engine& engine, const View& source);
/// The array itself if it is on the host already; else such a copy.
Array on_host(Engine& engine, const Array& array);

/// Records as they lie in memory, on the device.
template <class T>
Array upload(Engine& engine, const std::vector<T>& values) {
  static_assert(sizeof(T) % sizeof(std::uint32_t) == 0);
  return engine.copy_to_device(
      View(values.data(), DType::u32, {std::ssize(values), sizeof(T) / sizeof(std::uint32_t)}));
}

/// A rows x columns plane on the device, all of one value, that stores only one row.
Array constant_plane(Engine& engine, const Dims& shape, DType type, double value);

}  // namespace calotype
