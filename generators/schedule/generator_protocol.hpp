// What the tuner relies on when it runs a generator program and loads what that has built.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "runtime/profile.hpp"

namespace calotype::protocol {

/// The exit status for knobs that conflict.
inline constexpr int invalid_schedule = 3;

inline constexpr const char* library_file = "kernel.so";

inline std::string fatbin_file(std::string_view variant) {
  return fmt::format("{}.fatbin", variant);
}

inline std::string function_name(std::string_view kernel, std::string_view variant,
                                 Profile profile) {
  return fmt::format("calotype_{}_{}_{}", kernel, variant, name_of(profile));
}

}  // namespace calotype::protocol
