#include "tests/convolve/reference.hpp"

#include <algorithm>
#include <cmath>

#include "host/scenes/random.hpp"

namespace calotype::test {
namespace {

double term_of(const SpatialTerms& spatial, int power, double coordinate, double least,
               double most) {
  if (spatial.kind == SpatialTerms::Kind::polynomial) return std::pow(coordinate, power);
  const double u = (2 * coordinate - least - most) / (most - least);
  if (std::abs(u) <= 1) return std::cos(power * std::acos(u));
  return std::cosh(power * std::acosh(std::abs(u))) * (u < 0 && power % 2 == 1 ? -1 : 1);
}

std::vector<double> kernel_at(const KernelModel& model, double x, double y) {
  const SpatialTerms& spatial = model.spatial;
  std::vector<double> terms;
  for (int total = 0; total <= spatial.degree; ++total) {
    for (int p = total; p >= 0; --p) {
      terms.push_back(term_of(spatial, p, x, spatial.x_min, spatial.x_max) *
                      term_of(spatial, total - p, y, spatial.y_min, spatial.y_max));
    }
  }
  std::vector<double> taps(model.basis.size() / model.bases());
  const double* coefficient = model.coefficients.data();
  for (const double* basis = model.basis.data(); basis != &model.basis.back() + 1;) {
    double weight = 0;
    for (const double term : terms) weight += *coefficient++ * term;
    for (double& tap : taps) tap += weight * *basis++;
  }
  return taps;
}

std::uint32_t word_at(const View& mask, std::int64_t x, std::int64_t y) {
  if (mask.rank() == 0) return 0;
  return mask.type() == DType::u16 ? mask.at<std::uint16_t>(y, x) : mask.at<std::uint32_t>(y, x);
}

void compare(double found, double truth, double scale, double& worst, std::int64_t& mismatches) {
  if (!std::isfinite(truth) || !std::isfinite(found)) {
    mismatches += found != truth && !(std::isnan(found) && std::isnan(truth));
  } else if (std::abs(found - truth) > 1e-15) {
    worst = std::max(worst, std::abs(found - truth) / scale);
  }
}

}  // namespace

ConvolutionErrors errors_of(const MaskedView& result, const MaskedView& input,
                            const KernelModel& model, bool normalize, int stride) {
  ConvolutionErrors errors;
  const std::int64_t width = input.image.columns() - model.width + 1;
  const std::int64_t height = input.image.rows() - model.height + 1;
  for (std::int64_t pixel = 0; pixel < width * height; pixel += stride) {
    const std::int64_t x = pixel % width + model.left();
    const std::int64_t y = pixel / width + model.top();
    const std::vector<double> taps = kernel_at(model, x + input.x0, y + input.y0);
    double sum = 0;
    double image = 0;
    double size = 0;
    double variance = 0;
    std::uint32_t mask = 0;
    for (int tap = 0; tap < std::ssize(taps); ++tap) {
      const double k = taps[tap];
      if (k == 0) continue;
      const std::int64_t column = x + tap % model.width - model.left();
      const std::int64_t row = y + tap / model.width - model.top();
      sum += k;
      image += k * input.image.at<float>(row, column);
      size += std::abs(k * input.image.at<float>(row, column));
      if (input.variance.rank() > 0) variance += k * (k * input.variance.at<float>(row, column));
      mask |= word_at(input.mask, column, row);
    }
    if (!normalize) sum = 1;
    compare(result.image.at<float>(y, x), image / sum, size / std::abs(sum), errors.image,
            errors.mismatches);
    if (input.variance.rank() > 0) {
      variance /= sum * sum;
      compare(result.variance.at<float>(y, x), variance, variance, errors.variance,
              errors.mismatches);
    }
    errors.mismatches += word_at(result.mask, x, y) != mask;
  }
  return errors;
}

KernelModel random_model(int width, int height, int bases, int degree, double box,
                         std::uint64_t seed) {
  scenes::Random random(seed);
  KernelModel model{.width = width,
                    .height = height,
                    .spatial = {degree, SpatialTerms::Kind::chebyshev, 0, box, 0, box}};
  for (int tap = 0; tap < width * height * bases; ++tap) {
    model.basis.push_back(random.uniform(tap < width * height ? 0.5 : -1, 1));
  }
  const double share = 0.1 / (bases * model.spatial.count());
  for (int n = 0; n < bases * model.spatial.count(); ++n) {
    model.coefficients.push_back(n == 0 ? 1 : random.uniform(-share, share));
  }
  return model;
}

}  // namespace calotype::test
