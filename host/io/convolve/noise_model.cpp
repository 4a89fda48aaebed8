#include "host/io/convolve/noise_model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "host/common/gaussian.hpp"
#include "host/common/quantiles.hpp"
#include "host/io/convolve/few_counts.hpp"
#include "host/io/convolve/pixel_loops.hpp"

namespace calotype::io {
namespace {

/// Predicted and measured variances within this factor of each other agree.
constexpr double agreement = 1.5;
/// A sky this many of its sigmas above zero is taken to be still in the frame.
constexpr double unsubtracted_sigmas = 10;

/// Differences over four pixels that exceed those over two by this factor are not of noise alone.
constexpr double crowding = 1.1;
/// Fewer equal pixels in a row may be chance.
constexpr std::int64_t least_padding = 8;

struct Tap {
  std::int64_t x;
  std::int64_t y;
  float weight;
};

/// The noise that a filter without flux sees, in the darker half of a sample of the image. That
/// half is free of faint stars. It is chosen by the mean, which does not bias the filter; for a
/// pair, by that of the next pair, since few counts scatter less where they happen to be fewer.
Sky scatter_of(const View& image, const std::vector<Tap>& taps) {
  constexpr std::int64_t samples = 100'000;
  const auto* const pixels = image.pointer<float>();
  const std::int64_t reach = taps.back().y * image.columns() + taps.back().x;
  const auto is_filled_in = [&](std::int64_t at) {
    const auto is_flat = [&](std::int64_t first) {
      return first >= 0 && first + least_padding <= image.size() &&
             std::count(pixels + first, pixels + first + least_padding, pixels[at]) ==
                 least_padding;
    };
    return is_flat(at) || is_flat(at + 1 - least_padding);
  };
  std::vector<std::pair<float, float>> pairs;
  std::vector<float> means;
  for (std::int64_t at = 0; at + reach + 1 < image.size(); at += image.size() / samples | 1) {
    float mean = 0;
    float step = 0;
    float beside = 0;
    for (const Tap& tap : taps) {
      const float value = pixels[at + tap.y * image.columns() + tap.x];
      mean += value / static_cast<float>(taps.size());
      step += tap.weight * value;
      beside += pixels[at + tap.y * image.columns() + tap.x + 1] / static_cast<float>(taps.size());
    }
    if (!std::isfinite(mean + step + beside) || is_filled_in(at) || is_filled_in(at + reach))
      continue;
    if (taps.size() == 2) mean = beside;
    pairs.emplace_back(mean, std::abs(step));
    means.push_back(mean);
  }
  if (pairs.empty()) return {};

  const float level = quantile(means, 0.5);
  std::vector<float> steps;
  for (const auto& [mean, step] : pairs) {
    if (mean <= level) steps.push_back(step);
  }
  const bool whole =
      std::ranges::all_of(steps, [](float step) { return step == std::round(step); });
  // The median alone would be coarse for integers, so it only sets a cut at 4 sigma.
  const double cut =
      4 * sigma_per_median_deviation * std::max(quantile(steps, 0.5), whole ? 1.0F : 0.0F);
  double squares = 0;
  double count = 0;
  for (const double step : steps) {
    if (step > cut) continue;
    squares += step * step;
    ++count;
  }
  double gain = 0;
  for (const Tap& tap : taps) gain += tap.weight * tap.weight;
  return {level, squares / count / gain};
}

/// max(slope * counts + offset, floor). Blank pixels get the floor: the image itself marks them.
Array linear_variance(const View& image, float slope, float offset, float floor,
                      ThreadPool& threads) {
  Array variance(DType::f32, image.shape());
  for_each_pixel(image, threads,
                 [=, from = image.pointer<float>(), to = variance.pointer<float>()](auto at) {
                   to[at] = std::max(floor, slope * from[at] + offset);
                 });
  return variance;
}

}  // namespace

Detector Detector::from(const fits::Header& header) {
  const auto first_of = [&](std::initializer_list<const char*> keywords) -> std::optional<double> {
    for (const char* keyword : keywords) {
      if (const auto value = header.number(keyword); value > 0) return value;
    }
    return {};
  };
  // Where both are present, GAIN is the setting of an amplifier.
  Detector detector{first_of({"EGAIN", "GAIN", "CCDGAIN"}),
                    first_of({"RDNOISE", "READNOIS", "RON"})};
  if (fits::matches(header.text("BUNIT").value_or(""), "electron electrons ELECTRON ELECTRONS")) {
    detector.gain = 1;
  }
  return detector;
}

Sky measure_sky(const View& image) {
  // Differences cancel gradients. Resampling correlates pixels that are nearer than 2 to 4.
  const auto pairs = [&](int lag) { return scatter_of(image, {{0, 0, 1}, {lag, 0, -1}}); };
  const Sky wide = pairs(4);
  if (wide.variance <= crowding * pairs(2).variance) return wide;

  // The differences grow with the distance, so they see stars. These cancel all that is smooth.
  constexpr std::array<float, 5> fourth{1, -4, 6, -4, 1};
  std::vector<Tap> taps(fourth.size() * fourth.size());
  for (int n = 0; n < std::ssize(taps); ++n)
    taps[n] = {n % 5, n / 5, fourth[n % 5] * fourth[n / 5]};
  const Sky fine = scatter_of(image, taps);
  return fine.variance > 0 ? fine : wide;
}

ModelledVariance model_variance(const View& image, const Detector& given, const Detector& stated,
                                ThreadPool& threads) {
  const std::optional<double> gain = given.gain ? given.gain : stated.gain;
  if (given.read_noise.value_or(0) == 0) {
    if (auto variance = variance_of_few_counts(image, gain, threads))
      return {*variance, "few counts"};
  }
  const Sky sky = measure_sky(image);
  const auto above_sky = [&](double slope) {
    return linear_variance(image, slope, sky.variance - slope * sky.level, sky.variance / 2,
                           threads);
  };
  if (!gain) {
    if (sky.variance > 0 && sky.level > unsubtracted_sigmas * std::sqrt(sky.variance)) {
      return {above_sky(sky.variance / sky.level), "sky",
              fmt::format("No variance or gain is known; the sky's noise implies a gain of {:.3g}.",
                          sky.level / sky.variance)};
    }
    return {above_sky(0), "sky",
            fmt::format("No variance or gain is known, so every pixel has the sky's variance of "
                        "{:.4g}, which is too low on bright sources.",
                        sky.variance)};
  }

  const double read = std::pow(given.read_noise.value_or(stated.read_noise.value_or(0)) / *gain, 2);
  const double predicted = std::max(sky.level, 0.0) / *gain + read;
  const bool sky_is_missing = sky.variance > agreement * predicted;
  // A bias level or a stack of frames makes a header's gain predict too much. A user is believed.
  const bool overstated = !given.gain && sky.variance > 0 && predicted > agreement * sky.variance;
  if (sky_is_missing || overstated) return {above_sky(1 / *gain), "gain and sky"};
  const double one_electron = 1 / (*gain * *gain);
  return {linear_variance(image, 1 / *gain, read, read > 0 ? read : one_electron, threads), "gain"};
}

}  // namespace calotype::io
