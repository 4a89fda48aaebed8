#pragma once

#include <cstdint>

#include "cuda/edges/curvelet_search.hpp"
#include "runtime/profile.hpp"

namespace calotype::edges {

/// Searches from the anchors in a range of slots, in `space` of search.space_bytes().
template <Profile, class Real>
void search_curvelets(const CurveletSearch<Real>& search, void* space, std::int32_t begin,
                      std::int32_t end);

}  // namespace calotype::edges
