#include "host/scenes/kernels.hpp"

#include <array>
#include <cmath>
#include <numbers>

#include "host/scenes/random.hpp"

namespace calotype::scenes {

KernelModel five_gaussians() {
  constexpr double quarter = std::numbers::pi / 4;
  constexpr auto shapes = std::to_array<KernelModel::Gaussian>(
      {{2, 2}, {0.5, 4}, {0.5, 4, quarter}, {0.5, 4, 2 * quarter}, {4, 4}});
  KernelModel model = KernelModel::gaussians(5, 5, shapes);
  model.spatial.degree = 3;
  model.coefficients.clear();
  for (int k = 0; k < model.bases(); ++k) {
    for (const double term : {0.1, 0.002, 0.003, 0.4, 0.5, 0.6, 0.0007, 0.0008, 0.0009, 0.00011}) {
      model.coefficients.push_back(k + term);
    }
  }
  return model;
}

KernelModel matching_kernel(double least, double most) {
  KernelModel model = KernelModel::alard_lupton(21, parse_modulated_gaussians("0.7:4,1.5:2,3:2"));
  model.spatial = {2, SpatialTerms::Kind::chebyshev, least, most, least, most};
  model.coefficients = {1, 0, 0, 0, 0, 0};
  for (int k = 1; k < model.bases(); ++k) {
    for (int m = 0; m < model.spatial.count(); ++m) {
      const double value = (m == 0 ? 0.01 : 0.002) * std::cos(1 + 7 * k + 3 * m);
      model.coefficients.push_back(k == 15 && m == 0 ? 0.3 : value);
    }
  }
  return model;
}

MaskedImage noise_frame(std::int64_t width, std::int64_t height, std::uint64_t seed) {
  const Dims shape{height, width};
  MaskedImage frame{Array(DType::f32, shape), Array(DType::f32, shape), Array(DType::u16, shape)};
  const std::span image = frame.image.span<float>();
  const std::span variance = frame.variance.span<float>();
  const std::span mask = frame.mask.span<std::uint16_t>();
  Random random(seed);
  for (std::size_t pixel = 0; pixel < image.size(); ++pixel) {
    image[pixel] = variance[pixel] = static_cast<float>(random.uniform(900, 1100));
    const auto draw = static_cast<int>(random.uniform(0, 8000));
    mask[pixel] = draw < 8 ? 1 << draw : 0;
  }
  return frame;
}

}  // namespace calotype::scenes
