// The knobs of the hand-written search for curvelets (host/edges/curvelets.cpp).
#include "generators/driver/definition.hpp"

namespace calotype {

KernelDefinition define_kernel() {
  // `cache_bytes` is what a thread, or a warp, keeps of its neighbours' curve bundles.
  return {
      .cpu_knobs = {{"grain", {128, 256, 512, 1024, 2048, 4096}},
                    {"cache_bytes", {8192, 32768, 131072, 524288}}},
      // `warps` is for the search, and `block_size` for the steps around it.
      .cuda_knobs = {{"block_size", {64, 128, 256, 512}},
                     {"warps", {1, 2, 4, 8}},
                     {"cache_bytes", {0, 2048, 3072, 4096, 6144, 8192, 16384}}},
  };
}

}  // namespace calotype
