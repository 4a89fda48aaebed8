#pragma once

#include <gmock/gmock.h>

#include <string>

#include "calotype/error.hpp"

namespace calotype::test {

/// Matches a callable that throws an Error of this kind with `words` in its message.
inline auto fails_with(Error::Kind kind, const std::string& words) {
  using ::testing::Property;
  return ::testing::Throws<Error>(
      ::testing::AllOf(Property(&Error::kind, kind),
                       Property(&std::runtime_error::what, ::testing::HasSubstr(words))));
}

}  // namespace calotype::test
