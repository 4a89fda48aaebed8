#pragma once

#include <cstdint>

#include "cuda/edges/edgel_grid.hpp"
#include "runtime/profile.hpp"

namespace calotype::edges {

template <Profile, class Real>
void key_edgels(const KeyEdgels<Real>& step, std::int64_t begin, std::int64_t end);

template <Profile, class Real>
void fill_grid(const FillGrid<Real>& step, std::int64_t begin, std::int64_t end);

}  // namespace calotype::edges
