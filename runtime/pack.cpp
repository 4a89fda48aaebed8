#include "runtime/pack.hpp"

#include <algorithm>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace calotype {
namespace {

constexpr std::int64_t bytes_per_task = std::int64_t{64} << 10;

void copy_run(const void* first, std::byte* target, std::size_t bytes,
              [[maybe_unused]] NextReader reader) {
  const auto* source = static_cast<const std::byte*>(first);
#ifdef __SSE2__
  constexpr std::size_t line = 64;
  if (reader == NextReader::gpu && bytes >= 16 * line) {
    std::size_t done = -reinterpret_cast<std::uintptr_t>(target) % line;
    std::memcpy(target, source, done);
    for (const std::size_t end = bytes - (bytes - done) % line; done < end;
         done += sizeof(__m128i)) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(target + done),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(source + done)));
    }
    std::memcpy(target + done, source + done, bytes - done);
    return _mm_sfence();
  }
#endif
  std::memcpy(target, source, bytes);
}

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

void pack(const View& source, void* target, ThreadPool& threads, NextReader reader) {
  if (source.empty()) return;
  const auto row_bytes = static_cast<std::int64_t>(source.bytes()) / source.rows();
  const std::int64_t grain = std::max<std::int64_t>(1, bytes_per_task / row_bytes);
  const bool packed_rows = source.slice(0, 0, 1).is_packed();
  threads.parallel_ranges(source.rows(), grain, [&](std::int64_t begin, std::int64_t end) {
    const View rows = source.slice(0, begin, end);
    std::byte* const first = static_cast<std::byte*>(target) + begin * row_bytes;
    if (rows.is_packed()) {
      copy_run(rows.data(), first, rows.bytes(), reader);
    } else if (packed_rows) {
      for (std::int64_t row = 0; row < rows.rows(); ++row) {
        copy_run(rows.slice(0, row, row + 1).data(), first + row * row_bytes, row_bytes, reader);
      }
    } else {
      visit(rows.type(), [&]<class T>(T) {
        pack_axes(rows, 0, rows.pointer<T>(), reinterpret_cast<T*>(first));
      });
    }
  });
}

}  // namespace calotype
