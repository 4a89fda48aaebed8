// The knobs of the hand-written IC-GN solver, and of the steps on points (cuda/dic/).
#include "generators/driver/definition.hpp"

namespace calotype {

KernelDefinition define_kernel() {
  // `subsets` go to a task, or a warp each to a block.
  return {.cpu_knobs = {{"grain", {512, 2048, 8192}}, {"subsets", {4, 16, 64}}},
          .cuda_knobs = {{"block_size", {64, 128, 256}}, {"subsets", {1, 2, 4}}}};
}

}  // namespace calotype
