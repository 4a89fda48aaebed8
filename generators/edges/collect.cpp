// The knobs of compaction and refinement, which are hand-written: cuda/edges/collector.cu and
// host/edges/cpu_collector.cpp. They also size the bands that every dense stage works on.
#include "generators/driver/definition.hpp"

namespace calotype {

KernelDefinition define_kernel() {
  return {.cpu_knobs = {{"band_rows", {8, 16, 24, 32, 48, 64, 96, 128}}},
          .cuda_knobs = {{"list_threads", {128, 256, 512}},
                         {"refine_threads", {32, 64, 128, 256}},
                         {"refine_blocks_per_multiprocessor", {4, 6, 8, 12, 16, 24, 32}},
                         {"band_megabytes", {16, 24, 32, 40, 52}}}};
}

}  // namespace calotype
