#pragma once

#include <gmock/gmock.h>

#include <cmath>
#include <string>

#include "calotype/report.hpp"

namespace calotype::test {

inline double figure(const Report& report, std::string_view name) {
  for (const auto& entry : report.figures) {
    if (entry.name == name) return entry.value;
  }
  ADD_FAILURE() << "the report has no figure " << name;
  return NAN;
}

inline auto warns_of(const std::string& words) {
  return ::testing::Field(&Report::warnings, ::testing::Contains(::testing::HasSubstr(words)));
}

}  // namespace calotype::test
