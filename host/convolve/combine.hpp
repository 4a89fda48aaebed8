// The strategy that convolves with separable bases and then combines them
// (generators/convolve/combine.cpp).
#pragma once

#include <memory>

#include "host/convolve/kernel_field.hpp"
#include "host/convolve/method.hpp"
#include "runtime/engine.hpp"

namespace calotype::convolve {

/// Null if it would take longer than `most_cost` multiply-adds a pixel, or round too much.
/// Its planning is shared among `pixels`.
std::unique_ptr<Method> make_combine(Engine& engine, const KernelField& field,
                                     const PlaneSet& planes, double most_cost, double pixels);

}  // namespace calotype::convolve
