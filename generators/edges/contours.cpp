// The knobs of the hand-written contour linker (host/edges/contours.cpp).
#include "generators/driver/definition.hpp"

namespace calotype {

KernelDefinition define_kernel() {
  return {
      // Edgels to a task: whole vectors.
      .cpu_knobs = {{"grain", {1024, 2048, 4096, 8192, 16384, 32768}}},
      // Each round of pointer jumping reaches `jump_factor` times as far along a contour.
      .cuda_knobs = {{"block_size", {64, 128, 256, 512}}, {"jump_factor", {2, 4, 8, 16, 32}}},
  };
}

}  // namespace calotype
