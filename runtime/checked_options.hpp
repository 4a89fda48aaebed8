#pragma once

#include "calotype/option.hpp"

namespace calotype {

/// The options as they are. Throws Error::Kind::invalid_option unless each is within its range.
template <class Options>
Options in_range(Options options) {
  for (const Option& option : describe(options)) option.check();
  return options;
}

}  // namespace calotype
