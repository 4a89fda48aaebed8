#include "host/cli/convolve/convolve.hpp"

namespace calotype::cli {

Benchmark convolve_benchmark() { return {}; }

}  // namespace calotype::cli
