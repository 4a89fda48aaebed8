#include "host/clean/local_rms.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace calotype::clean {
namespace {

double rms_round(const View& plane, int x, int y, double window) {
  double squares = 0;
  double weights = 0;
  for (int row = 0; row < plane.rows(); ++row) {
    for (int column = 0; column < plane.columns(); ++column) {
      const double value = plane.at<float>(row, column);
      if (!std::isfinite(value)) continue;
      const double weight = std::exp2(-std::pow(2 * std::hypot(column - x, row - y) / window, 2));
      squares += weight * value * value;
      weights += weight;
    }
  }
  return std::sqrt(squares / weights);
}

/// The blocks cut the Gaussian off at a sixteenth of its peak, which shows on a ramp's ends.
TEST(LocalRms, FollowsTheGaussianWindowAtAnySize) {
  ThreadPool threads(2);
  for (const auto& [width, height] : {std::pair{1, 1}, {2, 9}, {83, 61}}) {
    const Array plane(DType::f32, {height, width});
    const Array rms(DType::f32, {height, width});
    for (int at = 0; at < width * height; ++at) {
      const int row = at / width;
      const double value = at % 7 == 3 ? NAN : (1 - 2 * (at % 2)) * (20.0 + at % width + row);
      plane.span<float>()[at] = rms.span<float>()[at] = static_cast<float>(1e-25 * value);
    }
    replace_by_local_rms(threads, rms, 27);
    for (int at = 0; at < width * height; at += 11) {
      EXPECT_NEAR(rms.span<float>()[at] / rms_round(plane, at % width, at / width, 27), 1, 0.04);
    }
  }
}

}  // namespace
}  // namespace calotype::clean
