// Small moves between the host and an engine's device.
#pragma once

#include "runtime/engine.hpp"

namespace calotype {

/// A packed copy on the host. Waits for the stream.
Array host_copy(Engine& engine, const View& source);
/// The array itself if it is on the host already; else such a copy.
Array on_host(Engine& engine, const Array& array);

/// A rows x columns plane on the device, all of one value, that stores only one row.
Array constant_plane(Engine& engine, const Dims& shape, DType type, double value);

}  // namespace calotype
