#include "runtime/fft/fft.hpp"

#include <gmock/gmock.h>

#include <complex>
#include <numbers>

#include "host/scenes/random.hpp"
#include "tests/support/devices.hpp"

namespace calotype::test {
namespace {

std::complex<double> fourier_sum(const View& plane, int v, int u) {
  std::complex<double> sum;
  for (int y = 0; y < plane.rows(); ++y) {
    for (int x = 0; x < plane.columns(); ++x) {
      const double turns = 1.0 * u * x / plane.columns() + 1.0 * v * y / plane.rows();
      sum += double{plane.at<float>(y, x)} * std::polar(1.0, -2 * std::numbers::pi * turns);
    }
  }
  return sum;
}

using Transforms = OnEachBackend;

TEST_P(Transforms, FollowTheDefinitionAndInvertAtAnySize) {
  Engine& engine = context.engine();
  const Engine::Scope scope(engine);
  scenes::Random random(3);
  for (const auto& [rows, columns] : {std::pair{2, 2}, {6, 10}, {9, 15}, {70, 4}, {3, 150}}) {
    const int filled = rows - rows / 3;
    const Array plane(DType::f32, {rows, columns});
    for (int at = 0; at < rows * columns; ++at)
      plane.span<float>()[at] = at < filled * columns ? static_cast<float>(random.normal()) : 0;
    const Array spectrum = engine.allocate<float>({rows, columns / 2 + 1, 2});
    const Array real = context.copy_to_device(plane);
    const auto fft = Fft::make(engine, rows, columns);
    fft->forward(real, filled, spectrum);
    const Array found = context.copy_to_host(spectrum);
    for (int v = 0; v < rows; ++v) {
      for (int u = 0; u <= columns / 2; ++u) {
        const std::complex<double> value(found.at<float>(v, u, 0), found.at<float>(v, u, 1));
        ASSERT_LT(std::abs(value - fourier_sum(plane, v, u)), 1e-4) << rows << " x " << columns;
      }
    }
    fft->inverse(spectrum, 1, rows, real);
    const Array back = context.copy_to_host(real);
    for (int at = columns; at < rows * columns; ++at)
      ASSERT_NEAR(back.span<float>()[at] / (rows * columns), plane.span<float>()[at], 1e-5);
  }
}

CALOTYPE_ON_EACH_BACKEND(Transforms);

}  // namespace
}  // namespace calotype::test
