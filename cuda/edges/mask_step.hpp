#pragma once

#include <cstdint>

#include "calotype/edges.hpp"

#include "cuda/common/image_samples.hpp"

namespace calotype::edges {

/// A tally of 1 for each edgel whose nearest pixel is set.
template <class Real>
struct TallyMaskedEdgels {
  const BasicEdgel<Real>* edgels;
  ImageSamples mask;
  double origin;  ///< The position that the edgels give to the centre of the first pixel.
  std::uint64_t* tallies;

  CALOTYPE_SHARED void operator()(std::int64_t id) const {
    const BasicEdgel<Real> edgel = edgels[id];
    const bool kept = std::isfinite(edgel.x) && std::isfinite(edgel.y) &&
                      mask.level(nearest(edgel.y - origin, mask.rows),
                                 nearest(edgel.x - origin, mask.columns)) > 0;
    tallies[id] = static_cast<int>(kept);
  }

  CALOTYPE_SHARED static std::int64_t nearest(double coordinate, std::int64_t extent) {
    return static_cast<std::int64_t>(
        min(max(coordinate + 0.5, 0.0), static_cast<double>(extent - 1)));
  }
};

}  // namespace calotype::edges
