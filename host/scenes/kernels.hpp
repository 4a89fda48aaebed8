// Kernel models and frames that convolution is measured on.
#pragma once

#include <cstdint>

#include "calotype/kernel_model.hpp"
#include "calotype/masked_image.hpp"

namespace calotype::scenes {

/// Kernel A: five Gaussians on 5 x 5 taps, with cubics of the raw coordinates. To be normalised.
KernelModel five_gaussians();

/// Kernel B: 27 Alard-Lupton bases on 21 x 21 taps, with Chebyshev terms of degree 2 on a box from
/// `least` to `most` along both axes.
KernelModel matching_kernel(double least, double most);

/// Image and variance uniform from 900 to 1100, and a 16-bit mask with a bit in 0.1% of the pixels.
MaskedImage noise_frame(std::int64_t width, std::int64_t height, std::uint64_t seed = 1);

}  // namespace calotype::scenes
