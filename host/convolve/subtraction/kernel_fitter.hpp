#pragma once

#include <vector>

#include "calotype/subtract.hpp"

#include "host/convolve/subtraction/design.hpp"
#include "host/convolve/subtraction/pair.hpp"
#include "host/convolve/subtraction/survey.hpp"

namespace calotype::convolve {

/// Fits on the best source of each cell, and swaps those that disagree for the cell's next.
/// Throws, with the reason, if no source can be used.
KernelFit fit_kernel(Engine& engine, const Pair& pair, const std::vector<Cell>& cells,
                     const Design& design, const SubtractOptions& options, Report& report);

/// Over the stamps in use. The brightest, which show a misfit first, weigh most in it.
double mean_score(const KernelFit& fit);

/// The kernel's sum, and the background, at a position in the parent frame.
double kernel_sum_at(const KernelFit& fit, double x, double y);
double background_at(const KernelFit& fit, double x, double y);

}  // namespace calotype::convolve
