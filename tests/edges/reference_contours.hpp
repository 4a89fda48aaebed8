#pragma once

#include <vector>

#include "tests/common/chain_lists.hpp"
#include "tests/edges/synthetic_edgels.hpp"

namespace calotype::test {

/// The linking rules of the default grid, tried on every pair of edgels.
std::vector<Chain> reference_contours(const Edgels& edgels, bool directed);

double length_of(const Chain& contour, const Edgels& edgels);

}  // namespace calotype::test
