#include "host/clean/noise.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "cuda/clean/component_loop.hpp"
#include "host/common/quantiles.hpp"
#include "host/common/transfers.hpp"

namespace calotype::clean {
namespace {

std::vector<float> finite_samples(const Stages& stages, const View& plane) {
  constexpr std::int64_t most_samples = 1 << 14;
  const std::int64_t step = (plane.size() + most_samples - 1) / most_samples | 1;
  const Array samples = stages.plane({(plane.size() + step - 1) / step, 1});
  stages.executor().for_each(samples.size(),
                             SamplePixels{ImageSamples(plane), step, samples.pointer<float>()});
  const Array fetched = stages.fetch(samples);
  std::vector<float> values(fetched.span<float>().begin(), fetched.span<float>().end());
  std::erase_if(values, [](float value) { return !std::isfinite(value); });
  return values;
}

NoiseWeights weights_of(const Stages& stages, const Array& noise) {
  const auto usable = [](float value) { return value > 0 && std::isfinite(value); };
  float least = std::numeric_limits<float>::max();
  for (const float value : noise.span<float>())
    least = usable(value) ? std::min(least, value) : least;
  for (float& value : noise.span<float>()) value = usable(value) ? least / value : 0;
  return {least, stages.engine().copy_to_device(noise)};
}

}  // namespace

bool is_padded(const Stages& stages, const View& dirty) {
  const std::vector<float> values = finite_samples(stages, dirty);
  const std::int64_t zeros = std::ranges::count(values, 0.0F);
  return 50 * zeros > std::ssize(values) && 10 * zeros < 9 * std::ssize(values);
}

double robust_sigma(const Stages& stages, const View& plane) {
  std::vector<float> values = finite_samples(stages, plane);
  if (values.empty()) return 0;
  for (const float median = quantile(values, 0.5); float& value : values)
    value = std::abs(value - median);
  return 1.4826022 * quantile(values, 0.5);
}

NoiseWeights weights_from_map(const Stages& stages, const View& noise) {
  return weights_of(stages, host_copy(stages.engine(), stages.adopt(noise)));
}

NoiseWeights weights_from_residual(const Stages& stages, const View& residual, double window) {
  // Blocks of an eighth of the window, which is then smooth from one to the next.
  constexpr int reach = 8;
  const std::int64_t block = std::max<std::int64_t>(std::llround(window / reach), 1);
  const Array pixels = host_copy(stages.engine(), residual);
  const Size blocks{(pixels.columns() - 1) / block + 2, (pixels.rows() - 1) / block + 2};
  using Sums = std::vector<std::array<double, 2>>;  // Of the squares, and of the weights.
  Sums sums(blocks.width * blocks.height);
  for (std::int64_t y = 0; y < pixels.rows(); ++y) {
    for (std::int64_t x = 0; x < pixels.columns(); ++x) {
      const double value = pixels.at<float>(y, x);
      if (!std::isfinite(value)) continue;
      auto& sum = sums[(y + block / 2) / block * blocks.width + (x + block / 2) / block];
      sum = {sum[0] + value * value, sum[1] + 1};
    }
  }
  for (const bool across : {true, false}) {
    Sums smooth(sums.size());
    for (int offset = -reach; offset <= reach; ++offset) {
      const double weight = std::exp2(-std::pow(2.0 * offset * block / window, 2));
      for (std::int64_t at = 0; at < std::ssize(sums); ++at) {
        const std::int64_t place = (across ? at % blocks.width : at / blocks.width) + offset;
        if (place < 0 || place >= (across ? blocks.width : blocks.height)) continue;
        const auto& other = sums[at + offset * (across ? 1 : blocks.width)];
        smooth[at] = {smooth[at][0] + weight * other[0], smooth[at][1] + weight * other[1]};
      }
    }
    sums = std::move(smooth);
  }
  for (std::int64_t y = 0; y < pixels.rows(); ++y) {
    for (std::int64_t x = 0; x < pixels.columns(); ++x) {
      const auto* const corner = &sums[y / block * blocks.width + x / block];
      const double u = static_cast<double>(x % block) / block;
      const double v = static_cast<double>(y % block) / block;
      const auto between = [&](int part) {
        return std::lerp(std::lerp(corner[0][part], corner[1][part], u),
                         std::lerp(corner[blocks.width][part], corner[blocks.width + 1][part], u),
                         v);
      };
      pixels.at<float>(y, x) = static_cast<float>(std::sqrt(between(0) / between(1)));
    }
  }
  return weights_of(stages, pixels);
}

}  // namespace calotype::clean
