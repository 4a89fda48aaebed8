// Convolution in double, straight from its definition.
#pragma once

#include <cstdint>
#include <vector>

#include "calotype/convolve.hpp"

namespace calotype::test {

/// How far a result is from the truth, over the pixels that have every tap.
struct ConvolutionErrors {
  double image = 0;     ///< The worst, relative to the sum of |K I|.
  double variance = 0;  ///< The worst, relative.
  /// Pixels whose mask differs, or that differ in being NaN or either infinity.
  std::int64_t mismatches = 0;
};

/// Both are on the host, with f32 planes. `stride` checks only every so many pixels.
ConvolutionErrors errors_of(const MaskedView& result, const MaskedView& input,
                            const KernelModel& model, bool normalize, int stride = 1);

/// Every basis has random taps, and every coefficient after the first a random tenth.
KernelModel random_model(int width, int height, int bases, int degree, double box,
                         std::uint64_t seed);

}  // namespace calotype::test
