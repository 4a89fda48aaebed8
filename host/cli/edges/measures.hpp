// What `bench` and `demo` both measure.
#pragma once

#include "calotype/edges.hpp"

#include "host/cli/common/steps.hpp"

namespace calotype::cli {

/// Root mean square errors of the edgels within 1.5 pixels of the true edge. NaN if there are none.
struct EdgeErrors {
  double pixels;
  double degrees;
};

/// Over 24 straight steps at all angles, without noise.
EdgeErrors errors_on_lines(const Context& context);
/// Over 12 discs of radius 10 without noise, with the curvature correction.
EdgeErrors errors_on_discs(const Context& context);

/// Detection in that image, from wherever it lies to the same place.
Compute detection(const Context& context, const Array& image, const EdgeOptions& options = {});

}  // namespace calotype::cli
