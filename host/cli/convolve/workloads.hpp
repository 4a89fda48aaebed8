// The named workloads of convolution and subtraction.
#pragma once

#include <cstdint>
#include <functional>

#include "calotype/convolve.hpp"
#include "calotype/subtract.hpp"

#include "host/cli/common/steps.hpp"

namespace calotype::cli {

using Prepare = std::function<Compute(const Context&)>;

void write_frame(const std::filesystem::path& path, const MaskedImage& frame);

/// Of a noise frame that is on the context's device already: `runs` times, with one wait.
Prepare resident_convolution(std::int64_t width, std::int64_t height, const KernelModel& model,
                             const ConvolveOptions& options, int runs = 1);

/// Workload C's pair at this size, likewise.
Prepare resident_subtraction(std::int64_t side, const SubtractOptions& options);

/// The whole `subtract` command on that pair, in a temporary folder.
Prepare subtraction_of_files(std::int64_t side);

}  // namespace calotype::cli
