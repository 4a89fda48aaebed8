#pragma once

#include "calotype/clean.hpp"

namespace calotype::clean {

/// The beam with a peak of 1, out to where float loses it or to `most_radius`, on the host.
Array beam_image(const Beam& beam, std::int64_t most_radius);

}  // namespace calotype::clean
