#pragma once

#include "calotype/edges.hpp"

namespace calotype::edges {

/// The options as they will act: checked, and with what they imply filled in.
EdgeOptions resolved(EdgeOptions options);

}  // namespace calotype::edges
