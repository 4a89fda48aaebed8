// The named workloads of CLEAN.
#pragma once

#include <cstdint>
#include <functional>

#include "calotype/clean.hpp"

#include "host/cli/common/steps.hpp"

namespace calotype::cli {

/// Multi-scale with a beam of 5 pixels, to 0.01. As the peers are timed, it does not restore.
CleanOptions multiscale_workload();
/// 1,000 iterations.
CleanOptions hogbom_workload();

enum class Residence { host, device };

/// Of the field F(side) with its same-size PSF, so many times over. Each run starts from the PSF.
std::function<Compute(const Context&)> cleaning(std::int64_t side, const CleanOptions& options,
                                                Residence residence, int planes = 1);

}  // namespace calotype::cli
