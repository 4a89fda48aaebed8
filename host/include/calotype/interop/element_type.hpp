// Element types as DLPack and Halide both spell them: a kind of number and a width in bits.
#pragma once

#include <cstdint>
#include <string>
#include <type_traits>

#include "calotype/array.hpp"
#include "calotype/error.hpp"

namespace calotype::detail {

struct ElementType {
  enum Code : std::uint8_t { signed_integer, unsigned_integer, floating_point };

  int code;
  int bits;
  int lanes = 1;

  bool operator==(const ElementType&) const = default;
};

inline ElementType element_type_of(DType type) {
  return visit(type, []<class T>(T) -> ElementType {
    return {std::is_floating_point_v<T> ? ElementType::floating_point
            : std::is_signed_v<T>       ? ElementType::signed_integer
                                        : ElementType::unsigned_integer,
            8 * sizeof(T)};
  });
}

inline DType dtype_of(const ElementType& element) {
  for (int index = 0; index <= static_cast<int>(DType::f64); ++index) {
    if (element_type_of(static_cast<DType>(index)) == element) return static_cast<DType>(index);
  }
  throw Error(Error::Kind::invalid_input,
              "elements must be integers of 8 to 64 bits or floats of 32 or 64, not of kind " +
                  std::to_string(element.code) + " with " + std::to_string(element.lanes) + " x " +
                  std::to_string(element.bits) + " bits");
}

}  // namespace calotype::detail
