#include "host/cli/convolve/convolve.hpp"

namespace calotype::cli {

Tuning convolve_tuning() { return {}; }

}  // namespace calotype::cli
