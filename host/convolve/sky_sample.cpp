#include "host/convolve/sky_sample.hpp"

#include <algorithm>
#include <cmath>

namespace calotype::convolve {

View SkySample::runs_of(const View& image) {
  constexpr std::int64_t most = 96;
  constexpr std::int64_t length = 3;
  const std::int64_t down = (image.rows() + most - 1) / most;
  const std::int64_t across = std::max((image.columns() + most - 1) / most, length);
  return {image.data(),
          DType::f32,
          {image.rows() / down, image.columns() / across, length},
          {down * image.strides()[0], across * image.strides()[1], image.strides()[1]},
          image.location()};
}

SkySample::SkySample(const View& runs) {
  for (std::int64_t row = 0; row < runs.rows(); ++row) {
    for (std::int64_t run = 0; run < runs.columns(); ++run) {
      const auto at = [&](int pixel) { return runs.at<float>(row, run, pixel); };
      if (at(0) == 0 || !std::isfinite(at(0) + at(1) + at(2))) continue;
      if (at(0) == at(1) && at(1) == at(2)) continue;
      ++lit_;
      repeats_ += int{at(0) == at(1)};
      negative_ += int{at(0) < 0};
      before_zero_ += int{at(1) == 0};
      turns_ += int{at(1) > std::max(at(0), at(2)) || at(1) < std::min(at(0), at(2))};
    }
  }
}

int SkySample::unlikely_run() const {
  // The likeliest value repeats about half as often again as the average one.
  const double chance =
      std::min((std::max(1.0 * before_zero_, 1.5 * repeats_) + 1) / (lit_ + 2), 0.9);
  return std::max(static_cast<int>(std::ceil(std::log(1e-9) / std::log(chance))), shortest_run);
}

}  // namespace calotype::convolve
