#pragma once

#include <Halide.h>

#include <string_view>

#include "runtime/profile.hpp"

namespace calotype {

/// The oldest cards that the embedded PTX serves.
inline constexpr int ptx_compute_capability = 75;

Profile parse_profile(std::string_view name);

/// The instruction set of a profile, on the build machine's architecture.
Halide::Target target_of(Profile profile);

}  // namespace calotype
