#pragma once

#include "cuda/convolve/repair.hpp"
#include "runtime/profile.hpp"

namespace calotype::convolve {

struct LiftedPixel {
  int x;
  int y;
  float value;
};

/// `list` has room for every pixel of the input, and `sums` for a row of the result, twice the
/// kernel's width and its padding.
template <Profile profile>
void repair_tile(const Repair& repair, LiftedPixel* list, double* sums);

}  // namespace calotype::convolve
