// The strategy of one kernel per pixel (generators/convolve/per_pixel.cpp).
#pragma once

#include <memory>

#include "host/convolve/kernel_field.hpp"
#include "host/convolve/method.hpp"
#include "runtime/engine.hpp"

namespace calotype::convolve {

/// Multiply-adds for each pixel.
double per_pixel_cost(const Engine& engine, const KernelField& field, const PlaneSet& planes);

/// `centred` says that the kernel's centre is its middle tap.
std::unique_ptr<Method> make_per_pixel(Engine& engine, const KernelField& field,
                                       const PlaneSet& planes, bool centred);

}  // namespace calotype::convolve
