#pragma once

#include "cuda/clean/component_loop.hpp"
#include "runtime/engine.hpp"

namespace calotype::clean {

/// The whole batch, on a list with an even number of segments. The threads share each iteration if
/// the list is long enough.
void run_loop(Engine& engine, const ComponentLoop& loop);

}  // namespace calotype::clean
