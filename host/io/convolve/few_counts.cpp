#include "host/io/convolve/few_counts.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "host/convolve/sky_sample.hpp"

namespace calotype::io {
namespace {

/// More counts than this are a source's.
double most_of_sky(double mean) { return mean + 5 * std::sqrt(mean) + 2; }

struct Counting {
  double one;   ///< The value of one photon.
  double mean;  ///< Of the sky, in photons.
};

/// From pairs of pixels that follow a single photon, and so are neither padding nor a source.
/// Nothing unless they are whole multiples of one value, and differ as Poisson's law says.
std::optional<Counting> measure_counting(const View& image) {
  constexpr std::int64_t samples = 100'000;
  const std::span pixels = image.span<const float>();
  std::vector<std::array<double, 3>> runs;
  double one = HUGE_VAL;
  for (std::size_t at = 0; at + 2 < pixels.size(); at += pixels.size() / samples | 1) {
    if (pixels[at] < 0) return {};
    if (pixels[at] == 0 || !std::isfinite(pixels[at] + pixels[at + 1] + pixels[at + 2])) continue;
    one = std::min<double>(one, pixels[at]);
    runs.push_back({pixels[at], pixels[at + 1], pixels[at + 2]});
  }
  std::vector<std::array<double, 2>> pairs;
  for (const auto [first, a, b] : runs) {
    if (first < 1.5 * one) pairs.push_back({a, b});
  }

  double mean = 0;
  double variance = 0;
  for (bool clipped = true; clipped;) {
    if (pairs.empty()) return {};
    mean = variance = 0;
    for (const auto [a, b] : pairs) {
      if (std::abs(std::remainder(a, one)) > 0.01 * one) return {};
      mean += (a + b) / one / 2 / static_cast<double>(pairs.size());
      variance += std::pow((a - b) / one, 2) / 2 / static_cast<double>(pairs.size());
    }
    clipped = 0 < std::erase_if(pairs, [&](const auto& pair) {
                return pair[0] + pair[1] > one * most_of_sky(2 * mean);
              });
  }
  if (variance > 1.4 * mean || 1.4 * variance < mean) return {};
  return Counting{one, mean};
}

/// The mean sky in each tile of a band of rows, in photons.
std::vector<double> skies_of(const View& band, std::int64_t side, const Counting& counting) {
  const double most = counting.one * most_of_sky(counting.mean);
  const double longest_by_chance = 8 + 16 / counting.mean;
  std::vector<double> sums(std::max<std::int64_t>(band.columns() / side, 1));
  std::vector<double> areas(sums.size());
  for (std::int64_t y = 0; y < band.rows(); ++y) {
    const std::span row(&band.at<float>(y), band.columns());
    for (auto pixel = row.begin(); pixel != row.end();) {
      const auto lit = std::find_if(pixel, row.end(), [](float value) { return value != 0; });
      if (lit - pixel > longest_by_chance) pixel = lit;
      for (const auto end = lit == row.end() ? lit : lit + 1; pixel != end; ++pixel) {
        if (!(*pixel <= most)) continue;
        const std::size_t tile = (pixel - row.begin()) * sums.size() / row.size();
        sums[tile] += *pixel / counting.one;
        ++areas[tile];
      }
    }
  }
  // A few counts' worth of the whole frame's mean steadies a tile that is mostly padding.
  constexpr double prior = 4;
  for (std::size_t tile = 0; tile < sums.size(); ++tile) {
    sums[tile] = (sums[tile] + prior) / (areas[tile] + prior / std::max(counting.mean, 1e-3));
  }
  return sums;
}

}  // namespace

std::optional<Array> variance_of_few_counts(const View& image, std::optional<double> gain,
                                            ThreadPool& threads) {
  using convolve::SkySample;
  if (!SkySample(SkySample::runs_of(image)).has_few_counts()) return {};
  const std::optional<Counting> counting = measure_counting(image);
  if (!counting || (gain && std::abs(counting->one * *gain - 1) > 0.01)) return {};

  // A tile holds about 400 photons, which fix its mean to 5%.
  const auto side =
      static_cast<std::int64_t>(std::max(20 / std::sqrt(std::max(counting->mean, 1e-3)), 32.0));
  const std::int64_t bands = std::max<std::int64_t>(image.rows() / side, 1);
  Array variance(DType::f32, image.shape());
  threads.parallel_for(
      bands, [&, one = counting->one, counting = *counting](std::int64_t band, int) {
        const std::int64_t top = image.rows() * band / bands;
        const std::int64_t bottom = image.rows() * (band + 1) / bands;
        const std::vector<double> skies = skies_of(image.slice(0, top, bottom), side, counting);
        for (std::int64_t y = top; y < bottom; ++y) {
          for (std::int64_t x = 0; x < image.columns(); ++x) {
            const double sky = skies[x * skies.size() / image.columns()];
            const double photons = image.at<float>(y, x) / one;
            variance.at<float>(y, x) =
                static_cast<float>(one * one * (photons > most_of_sky(sky) ? photons : sky));
          }
        }
      });
  return variance;
}

}  // namespace calotype::io
