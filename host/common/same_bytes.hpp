#pragma once

#include <cstring>

#include "calotype/array.hpp"

namespace calotype {

/// Of packed views on the host. NaN equals itself.
inline bool same_bytes(const View& a, const View& b) {
  return a.type() == b.type() && a.shape() == b.shape() &&
         (a.empty() || std::memcmp(a.data(), b.data(), a.bytes()) == 0);
}

}  // namespace calotype
