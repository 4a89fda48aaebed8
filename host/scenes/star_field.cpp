#include "host/scenes/star_field.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "host/scenes/random.hpp"

namespace calotype::scenes {
namespace {

constexpr std::int64_t score_border = 20;
constexpr double bright_flux = 5e4;
constexpr int bright_radius = 5;

/// A sampled Gaussian of unit sum along one axis, out to where float32 loses it on the sky.
struct Profile {
  std::int64_t first;
  std::vector<double> values;

  Profile(double centre, double sigma, std::int64_t size)
      : first(std::max<std::int64_t>(std::lround(centre - 6.5 * sigma), 0)) {
    const std::int64_t last = std::min<std::int64_t>(std::lround(centre + 6.5 * sigma), size - 1);
    for (std::int64_t at = first; at <= last; ++at) {
      const double u = (at - centre) / sigma;
      values.push_back(std::exp(-u * u / 2) / (sigma * std::sqrt(2 * std::numbers::pi)));
    }
  }
};

void draw(const View& plane, const Star& star, double sigma_x, double sigma_y) {
  const Profile across(star.x, sigma_x, plane.columns());
  const Profile down(star.y, sigma_y, plane.rows());
  for (std::int64_t j = 0; j < std::ssize(down.values); ++j) {
    float* const row = &plane.at<float>(down.first + j);
    for (std::int64_t i = 0; i < std::ssize(across.values); ++i) {
      row[across.first + i] += static_cast<float>(star.flux * down.values[j] * across.values[i]);
    }
  }
}

MaskedImage empty_sky(const StarFieldSettings& settings, double level, double rise) {
  const Dims shape{settings.height, settings.width};
  MaskedImage frame{Array(DType::f32, shape), Array(DType::f32, shape), Array(DType::u16, shape)};
  std::ranges::fill(frame.mask.span<std::uint16_t>(), 0);
  auto* const first_row = frame.variance.pointer<float>();
  for (std::int64_t x = 0; x < settings.width; ++x) {
    first_row[x] = static_cast<float>(level + rise * x / settings.width);
  }
  for (std::int64_t y = 1; y < settings.height; ++y) {
    std::copy_n(first_row, settings.width, &frame.variance.at<float>(y));
  }
  return frame;
}

/// Evenly spaced quantiles of the normal distribution: 16 random bits then make one draw.
std::vector<float> normal_quantiles() {
  constexpr int half = 1 << 15;
  std::vector<float> quantiles;
  double z = 0;
  for (int index = 0; index < half; ++index) {
    for (int newton_step = 0; newton_step < 4; ++newton_step) {
      const double density = std::exp(-z * z / 2) * std::sqrt(2 / std::numbers::pi);
      z += ((index + 0.5) / half - std::erf(z / std::numbers::sqrt2)) / density;
    }
    quantiles.insert(quantiles.end(), {static_cast<float>(z), static_cast<float>(-z)});
  }
  return quantiles;
}

void expose(const MaskedImage& frame, std::uint64_t seed) {
  static const std::vector<float> quantiles = normal_quantiles();
  std::mt19937_64 engine(seed);
  const std::span counts = frame.variance.span<const float>();
  const std::span image = frame.image.span<float>();
  std::uint64_t bits = 0;
  for (std::size_t pixel = 0; pixel < image.size(); ++pixel) {
    bits = pixel % 4 == 0 ? engine() : bits >> 16;
    image[pixel] = counts[pixel] + std::sqrt(counts[pixel]) * quantiles[bits & 0xFFFF];
  }
}

}  // namespace

StarField star_field(const StarFieldSettings& settings) {
  StarField field{settings,
                  {},
                  empty_sky(settings, settings.science_sky, 20),
                  empty_sky(settings, settings.template_sky, 0)};
  const auto draw_in_science = [&](const Star& star, bool drifts) {
    const double x = 2 * star.x / settings.width - 1;
    const double y = 2 * star.y / settings.height - 1;
    const Star seen = drifts ? Star{star.x - 0.1 * y, star.y + 0.1 * x,
                                    star.flux * (settings.flux_ratio + settings.flux_slope * x)}
                             : star;
    draw(field.science.variance, seen, settings.science_sigma + 0.2 * x,
         settings.science_sigma + 0.15 * y + 0.1 * x * x);
  };

  Random random(settings.seed);
  field.stars.resize(std::lround(settings.width * settings.height / settings.pixels_per_star));
  for (Star& star : field.stars) {
    star = {random.uniform(0, settings.width), random.uniform(0, settings.height),
            std::min(settings.faintest_flux * std::pow(1 - random.uniform(), -1.25), 4e5)};
    draw(field.reference.variance, star, settings.template_sigma, settings.template_sigma);
    draw_in_science(star, true);
  }
  for (const Star& source : settings.injected) draw_in_science(source, false);
  expose(field.science, ~(2 * settings.seed));
  expose(field.reference, ~(2 * settings.seed + 1));
  return field;
}

DifferenceScores score_difference(const StarField& field, const View& difference) {
  const std::int64_t right = field.settings.width - score_border;
  const std::int64_t bottom = field.settings.height - score_border;
  const auto in_sigmas = [&](std::int64_t x, std::int64_t y) -> double {
    return difference.at<float>(y, x) / std::sqrt(field.science.variance.at<float>(y, x));
  };

  double squares = 0;
  double products = 0;
  for (std::int64_t y = score_border; y < bottom; ++y) {
    for (std::int64_t x = score_border; x < right; ++x) {
      const double value = in_sigmas(x, y);
      squares += value * value;
      products += value * (in_sigmas(x - 1, y) + in_sigmas(x, y - 1)) / 2;
    }
  }

  double bright_squares = 0;
  std::int64_t bright_pixels = 0;
  for (const Star& star : field.stars) {
    const std::int64_t x = std::lround(star.x);
    const std::int64_t y = std::lround(star.y);
    const bool inside = std::min({x - score_border, y - score_border, right - 1 - x,
                                  bottom - 1 - y}) >= bright_radius;
    if (star.flux <= bright_flux || !inside) continue;
    for (int j = -bright_radius; j <= bright_radius; ++j) {
      for (int i = -bright_radius; i <= bright_radius; ++i, ++bright_pixels) {
        bright_squares += std::pow(in_sigmas(x + i, y + j), 2);
      }
    }
  }
  return {squares / ((right - score_border) * (bottom - score_border)),
          bright_squares / bright_pixels, products / squares};
}

}  // namespace calotype::scenes
