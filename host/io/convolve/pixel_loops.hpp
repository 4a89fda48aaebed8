// Threaded loops over packed host planes, for turning what files hold into what pipelines take.
#pragma once

#include <cstdint>
#include <type_traits>

#include "calotype/array.hpp"

#include "runtime/thread_pool.hpp"

namespace calotype::io {

/// Calls step(index) for each element of the plane.
template <class Step>
void for_each_pixel(const View& plane, ThreadPool& threads, const Step& step) {
  threads.parallel_ranges(plane.size(), 1 << 19, [&](std::int64_t begin, std::int64_t end) {
    const Step own = step;  // The compiler then knows that stores leave its captures alone.
    for (std::int64_t at = begin; at < end; ++at) own(at);
  });
}

/// The plane with elements of type T, sharing its memory if the bits stay the same.
template <class T>
Array converted(const Array& plane, ThreadPool& threads) {
  return visit(plane.type(), [&]<class From>(From) -> Array {
    if (sizeof(From) == sizeof(T) && std::is_integral_v<From> == std::is_integral_v<T>) {
      return {View(plane.data(), dtype_of<T>(), plane.shape()), plane.owner()};
    }
    // Mask words gain zeros, not copies of their sign.
    using Read = std::conditional_t<std::is_integral_v<T> && sizeof(From) == 1, std::uint8_t, From>;
    Array result(dtype_of<T>(), plane.shape());
    for_each_pixel(plane, threads,
                   [from = static_cast<const Read*>(plane.data()), to = result.pointer<T>()](
                       std::int64_t at) { to[at] = static_cast<T>(from[at]); });
    return result;
  });
}

}  // namespace calotype::io
