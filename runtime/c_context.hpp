#pragma once

#include <span>
#include <string_view>

#include "calotype/kernels/context.h"

#include "runtime/kernel_table.hpp"

namespace calotype {

/// What every kernel's C function does. `addresses` is Halide's list, with its first place free.
int call_from_c(calotype_context* context, const Kernel& kernel, std::string_view variant,
                std::span<void*> addresses) noexcept;

}  // namespace calotype
