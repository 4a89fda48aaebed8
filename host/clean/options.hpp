#pragma once

#include "calotype/clean.hpp"

namespace calotype::clean {

/// Checks the options, and fills in the default depth.
CleanOptions resolved(CleanOptions options);

}  // namespace calotype::clean
