// The knobs of the hand-written component loop, and of the steps that feed it (cuda/clean/).
#include "generators/driver/definition.hpp"

namespace calotype {

KernelDefinition define_kernel() {
  // A further thread joins each iteration for every `least_share` segments in the list.
  return {
      .cpu_knobs = {{"grain", {4096, 16384, 65536}}, {"least_share", {128, 256, 512, 1024, 4096}}},
      .cuda_knobs = {{"block_size", {128, 256}}, {"loop_threads", {256, 512, 1024}}}};
}

}  // namespace calotype
