// The knobs of the hand-written Levenberg-Marquardt solver (cuda/dic/sector_solver.hpp).
#include "generators/driver/definition.hpp"

namespace calotype {

KernelDefinition define_kernel() {
  // A sector is summed in pieces of about `piece` pixels, each by a task or a block of `threads`.
  return {.cpu_knobs = {{"piece", {4096, 8192, 16384}}},
          .cuda_knobs = {{"piece", {1024, 2048, 4096, 8192}}, {"threads", {64, 128, 256}}}};
}

}  // namespace calotype
