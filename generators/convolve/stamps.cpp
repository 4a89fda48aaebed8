// The knobs of the hand-written steps on stamps (host/convolve/subtraction/stamp_measurer.cpp).
#include "generators/driver/definition.hpp"

namespace calotype {

KernelDefinition define_kernel() {
  // `rows` of a stamp are worked on at a time, by a block of `threads`. A task measures the widths
  // of `grain` sources, and a block those of `block_size`.
  return {
      .cpu_knobs = {{"grain", {2, 4, 8, 16}}, {"rows", {1, 2, 4, 8}}},
      .cuda_knobs = {{"block_size", {1, 2, 4, 8, 32}},
                     {"threads", {64, 128, 256, 512}},
                     {"rows", {1, 2, 4, 8}}},
  };
}

}  // namespace calotype
