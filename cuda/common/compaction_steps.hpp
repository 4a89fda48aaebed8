#pragma once

#include <cstdint>

#include "runtime/host_device.hpp"

namespace calotype {

template <class T>
struct Clear {
  T* values;

  CALOTYPE_SHARED void operator()(std::int64_t index) const { values[index] = 0; }
};

/// Ordered compaction. `offsets` are the prefix sums of a 1 for each row to keep.
template <class T>
struct CopyKeptRows {
  const std::uint64_t* offsets;
  const T* source;
  std::int64_t columns;
  T* target;

  CALOTYPE_SHARED void operator()(std::int64_t row) const {
    const std::uint64_t offset = offsets[row];
    if (offsets[row + 1] == offset) return;
    for (std::int64_t column = 0; column < columns; ++column) {
      target[offset * columns + column] = source[row * columns + column];
    }
  }
};

}  // namespace calotype
