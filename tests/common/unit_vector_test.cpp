#include "cuda/common/unit_vector.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

namespace calotype::test {
namespace {

template <class Real>
double worst_unit_vector_error() {
  double worst = 0;
  for (int step = -100'000; step <= 100'000; ++step) {
    const auto angle = static_cast<Real>(step * 1e-5 * max_unit_vector_angle);
    const UnitVector<Real> unit = unit_vector(angle);
    worst = std::max(
        worst, std::hypot(unit.x - std::cos(double{angle}), unit.y - std::sin(double{angle})));
  }
  return worst;
}

TEST(UnitVector, AgreesWithTheLibrary) {
  EXPECT_LT(worst_unit_vector_error<float>(), 4e-7);
  EXPECT_LT(worst_unit_vector_error<double>(), 1e-15);
}

}  // namespace
}  // namespace calotype::test
