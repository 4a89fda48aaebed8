#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "calotype/context.hpp"

namespace calotype::test {

/// Each CPU profile that this processor runs, then "cuda" if there is a GPU.
const std::vector<std::string>& backends();

/// A context for one of backends().
Context make_context(const std::string& backend, int threads = 0);

/// The base of tests that run once per backend. Follow the fixture with CALOTYPE_ON_EACH_BACKEND.
class OnEachBackend : public ::testing::TestWithParam<std::string> {
 protected:
  Context context = make_context(GetParam());
};

}  // namespace calotype::test

#define CALOTYPE_ON_EACH_BACKEND(Fixture)                                                \
  INSTANTIATE_TEST_SUITE_P(, Fixture, ::testing::ValuesIn(::calotype::test::backends()), \
                           [](const auto& instance) { return instance.param; })
