#pragma once

#include "calotype/edges.hpp"

namespace calotype::edges {

/// The options as they will act: checked, and with what they imply filled in.
EdgeOptions resolved(EdgeOptions options);

/// The position that the method gives to the centre of the first pixel.
inline double origin_of(const EdgeOptions& options) {
  return options.method == EdgeOptions::Method::toed ? -0.5 : 0;
}

}  // namespace calotype::edges
