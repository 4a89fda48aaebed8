#include "host/clean/noise.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "cuda/clean/component_loop.hpp"
#include "host/clean/local_rms.hpp"
#include "host/common/gaussian.hpp"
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
  constexpr float most = std::numeric_limits<float>::max();
  const auto usable = [](float value) { return value > 0 && value <= most; };
  const auto row = [&](std::int64_t y) { return std::span(&noise.at<float>(y), noise.columns()); };
  ThreadPool& threads = stages.engine().threads();
  std::vector<float> row_least(noise.rows());
  threads.parallel_for(noise.rows(), [&](std::int64_t y, int) {
    float least = most;
    for (const float value : row(y)) least = usable(value) && value < least ? value : least;
    row_least[y] = least;
  });
  const float least = std::ranges::min(row_least);
  threads.parallel_for(noise.rows(), [&](std::int64_t y, int) {
    for (float& value : row(y)) value = usable(value) ? least / value : 0;
  });
  return {least, stages.engine().copy_to_device(noise)};
}

}  // namespace

bool is_padded(const Stages& stages, const View& dirty) {
  const std::vector<float> values = finite_samples(stages, dirty);
  const std::int64_t zeros = std::ranges::count(values, 0.0F);
  const std::int64_t others = std::ssize(values) - zeros;
  const std::int64_t negative =
      std::ranges::count_if(values, [](float value) { return value < 0; });
  return 49 * zeros > others && (9 * others > zeros || (others >= 100 && 4 * negative > others));
}

Scatter measure_scatter(const Stages& stages, const View& plane) {
  std::vector<float> values = finite_samples(stages, plane);
  if (values.empty()) return {};
  const float median = quantile(values, 0.5);
  for (float& value : values) value = std::abs(value - median);
  return {sigma_per_median_deviation * quantile(values, 0.5), median};
}

NoiseWeights weights_from_map(const Stages& stages, const View& noise) {
  return weights_of(stages, host_copy(stages.engine(), stages.adopt(noise)));
}

NoiseWeights weights_from_residual(const Stages& stages, const View& residual, double window) {
  const Array pixels = host_copy(stages.engine(), residual);
  replace_by_local_rms(stages.engine().threads(), pixels, window);
  return weights_of(stages, pixels);
}

}  // namespace calotype::clean
