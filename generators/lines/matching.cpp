// The knobs of the hand-written matching and scoring, and of the steps on the graph (cuda/lines/).
#include "generators/driver/definition.hpp"

namespace calotype {

KernelDefinition define_kernel() {
  // Views are matched and scored in batches of about `batch` segments; a pair by a block of
  // `threads`.
  return {.cpu_knobs = {{"grain", {256, 1024, 4096}}, {"batch", {8192, 32768, 131072}}},
          .cuda_knobs = {{"block_size", {64, 128, 256}},
                         {"batch", {65536, 262144}},
                         {"threads", {256, 512, 1024}}}};
}

}  // namespace calotype
