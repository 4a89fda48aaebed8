// The knobs of the hand-written step that walks chains and fits lines (cuda/lines/piece_fit.hpp).
#include "generators/driver/definition.hpp"

namespace calotype {

KernelDefinition define_kernel() {
  return {.cpu_knobs = {{"grain", {8192, 32768, 131072}}},
          .cuda_knobs = {{"block_size", {32, 64, 128}}}};
}

}  // namespace calotype
