#pragma once

#include <fmt/core.h>

#include <utility>

#include "calotype/error.hpp"

namespace calotype {

template <class... Args>
[[noreturn]] void fail(Error::Kind kind, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(kind, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace calotype
