#pragma once

#include "calotype/subtract.hpp"

namespace calotype::convolve {

/// Throws Error::Kind::invalid_option unless each option is allowed, and they agree.
SubtractOptions checked(SubtractOptions options);

}  // namespace calotype::convolve
