#pragma once

#include <cstdint>
#include <vector>

#include "calotype/context.hpp"

namespace calotype::test {

/// The elements of a view on any device, or its rows if T is a record.
template <class T>
std::vector<T> to_vector(const Context& context, const View& view) {
  const Array host = context.copy_to_host(view);
  const auto* const first = static_cast<const T*>(host.data());
  const std::size_t count = host.bytes() / sizeof(T);
  return {first, first + count};
}

template <class T>
Array to_device(const Context& context, const std::vector<T>& values) {
  if constexpr (std::is_arithmetic_v<T>) {
    return context.copy_to_device(View(values.data(), {std::ssize(values)}));
  } else {
    using Scalar = T::Scalar;
    return context.copy_to_device(
        View(values.data(), dtype_of<Scalar>(), {std::ssize(values), sizeof(T) / sizeof(Scalar)}));
  }
}

}  // namespace calotype::test
