#include "runtime/pack.hpp"

#include <algorithm>
#include <cstring>

namespace calotype {
namespace {

constexpr std::int64_t bytes_per_task = std::int64_t{256} << 10;

/// Packs the part of `view` that starts at `source` and spans the axes from `axis` on.
template <class T>
T* pack_axes(const View& view, int axis, const T* source, T* target) {
  if (axis == view.rank()) {
    *target = *source;
    return target + 1;
  }
  const std::int64_t extent = view.shape()[axis];
  const std::int64_t stride = view.strides()[axis];
  if (axis + 1 < view.rank()) {
    for (std::int64_t i = 0; i < extent; ++i) {
      target = pack_axes(view, axis + 1, source + i * stride, target);
    }
    return target;
  }
  for (std::int64_t i = 0; i < extent; ++i) target[i] = source[i * stride];
  return target + extent;
}

}  // namespace

void pack(const View& source, void* target, ThreadPool& threads) {
  if (source.empty()) return;
  const auto row_bytes = static_cast<std::int64_t>(source.bytes()) / source.rows();
  const std::int64_t grain = std::max<std::int64_t>(1, bytes_per_task / row_bytes);
  const bool packed_rows = source.slice(0, 0, 1).is_packed();
  threads.parallel_ranges(source.rows(), grain, [&](std::int64_t begin, std::int64_t end) {
    const View rows = source.slice(0, begin, end);
    std::byte* const first = static_cast<std::byte*>(target) + begin * row_bytes;
    if (rows.is_packed()) {
      std::memcpy(first, rows.data(), rows.bytes());
    } else if (packed_rows) {
      for (std::int64_t row = 0; row < rows.rows(); ++row) {
        std::memcpy(first + row * row_bytes, rows.slice(0, row, row + 1).data(), row_bytes);
      }
    } else {
      visit(rows.type(), [&]<class T>(T) {
        pack_axes(rows, 0, rows.pointer<T>(), reinterpret_cast<T*>(first));
      });
    }
  });
}

}  // namespace calotype
