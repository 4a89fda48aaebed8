#pragma once

#include <cstddef>
#include <cstdint>

#include "calotype/edges.hpp"

#include "runtime/host_device.hpp"

namespace calotype::edges {

/// An image of any type, of which it only matters where it is zero. Strides count elements.
struct MaskImage {
  const void* data;
  int element_bytes;
  std::uint64_t value_bits;  ///< All but the sign of a floating-point number: -0 is zero too.
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t colours;
  std::int64_t strides[3];

  CALOTYPE_SHARED bool is_set(std::int64_t row, std::int64_t column) const {
    std::uint64_t bits = 0;
    for (std::int64_t colour = 0; colour < colours; ++colour) {
      bits |= bits_at(row * strides[0] + column * strides[1] + colour * strides[2]);
    }
    return (bits & value_bits) != 0;
  }

  CALOTYPE_SHARED std::uint64_t bits_at(std::int64_t index) const {
    if (element_bytes == 1) return static_cast<const std::uint8_t*>(data)[index];
    if (element_bytes == 2) return static_cast<const std::uint16_t*>(data)[index];
    if (element_bytes == 4) return static_cast<const std::uint32_t*>(data)[index];
    return static_cast<const std::uint64_t*>(data)[index];
  }
};

/// A tally of 1 for each edgel whose nearest pixel is set.
template <class Real>
struct TallyMaskedEdgels {
  const BasicEdgel<Real>* edgels;
  MaskImage mask;
  std::uint64_t* tallies;

  CALOTYPE_SHARED void operator()(std::int64_t id) const {
    const BasicEdgel<Real> edgel = edgels[id];
    const bool kept = std::isfinite(edgel.x) && std::isfinite(edgel.y) &&
                      mask.is_set(nearest(edgel.y, mask.rows), nearest(edgel.x, mask.columns));
    tallies[id] = static_cast<int>(kept);
  }

  CALOTYPE_SHARED static std::int64_t nearest(double coordinate, std::int64_t extent) {
    return static_cast<std::int64_t>(
        min(max(coordinate + 0.5, 0.0), static_cast<double>(extent - 1)));
  }
};

}  // namespace calotype::edges
