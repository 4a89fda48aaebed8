// The knobs of the hand-written steps round a convolution: its tables, its edges, and the repair of
// lifted pixels (cuda/convolve/).
#include "generators/driver/definition.hpp"

namespace calotype {

KernelDefinition define_kernel() {
  return {.cpu_knobs = {{"grain", {2048, 8192, 32768}}},
          .cuda_knobs = {{"block_size", {64, 128, 256, 512}}}};
}

}  // namespace calotype
