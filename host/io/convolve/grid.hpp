#pragma once

#include <cstdint>

#include "host/io/convolve/exposure.hpp"

namespace calotype::io {

/// What says which pixels of two frames lie on each other.
enum class Alignment {
  origins,  ///< Their origins; world coordinates, if both have them, must agree.
  wcs,      ///< Their world coordinates, which must differ by whole pixels.
  pixels,   ///< Nothing: they have one size, and their headers are ignored.
};

struct Origin {
  std::int64_t x0;
  std::int64_t y0;
};

/// The template's origin in the science frame's parent. Throws Error::Kind::invalid_input, with
/// the cause and the remedy, if the two are not on one grid or do not overlap.
Origin place_template(const Exposure& science, const Exposure& reference, Alignment alignment);

}  // namespace calotype::io
