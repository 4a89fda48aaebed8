#include "calotype/kernel_model.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include "host/common/text_lists.hpp"
#include "host/convolve/spatial_terms.hpp"
#include "runtime/fail.hpp"

namespace calotype {
namespace {

constexpr int max_modulation = 12;

void require_size(int width, int height) {
  if (std::min(width, height) < 1 || std::max(width, height) > KernelModel::max_side) {
    fail(Error::Kind::invalid_input, "the kernel is {} x {}, but a side must be from 1 to {}",
         width, height, KernelModel::max_side);
  }
}

void require_width(double sigma) {
  if (sigma > 0 && std::isfinite(sigma)) return;
  fail(Error::Kind::invalid_option, "a Gaussian's sigma must be above 0, not {}", sigma);
}

/// function(u, v) at each tap's offset from the centre.
template <class Function>
std::vector<double> sampled(const KernelModel& model, Function function) {
  std::vector<double> taps;
  for (int j = 0; j < model.height; ++j) {
    for (int i = 0; i < model.width; ++i) {
      taps.push_back(function(i - model.left(), j - model.top()));
    }
  }
  return taps;
}

double sum_of(const std::vector<double>& taps) { return std::reduce(taps.begin(), taps.end()); }

void divide(std::vector<double>& taps, double divisor) {
  for (double& tap : taps) tap /= divisor;
}

/// Leaves the flux to the first basis, and gives the others one scale.
void append_without_flux(KernelModel& model, std::vector<double> taps) {
  if (!model.basis.empty()) {
    if (const double sum = sum_of(taps); std::abs(sum) > std::numeric_limits<float>::epsilon()) {
      for (std::size_t tap = 0; tap < taps.size(); ++tap) {
        taps[tap] = taps[tap] / sum - model.basis[tap];
      }
    }
    const double squares = std::inner_product(taps.begin(), taps.end(), taps.begin(), 0.0);
    if (squares > 0) divide(taps, std::sqrt(squares));
  }
  model.coefficients.push_back(model.basis.empty() ? 1 : 0);
  model.basis.insert(model.basis.end(), taps.begin(), taps.end());
}

}  // namespace

int SpatialTerms::degree_for(int terms) {
  for (int degree = 0; degree <= max_degree; ++degree) {
    if (SpatialTerms{degree}.count() == terms) return degree;
  }
  fail(Error::Kind::invalid_input,
       "a basis needs 1, 3, 6, 10, ... coefficients, for a degree of at most {}, not {}",
       max_degree, terms);
}

std::vector<double> SpatialTerms::at(double x, double y) const {
  return convolve::spatial_terms(*this, x, y);
}

KernelModel KernelModel::fixed(int width, int height, std::vector<double> taps) {
  KernelModel model{width, height, std::move(taps), {1}};
  model.check();
  return model;
}

KernelModel KernelModel::gaussians(int width, int height, std::span<const Gaussian> list) {
  require_size(width, height);
  KernelModel model{width, height};
  for (const Gaussian& shape : list) {
    require_width(shape.sigma_1);
    require_width(shape.sigma_2);
    const double cosine = std::cos(shape.angle);
    const double sine = std::sin(shape.angle);
    const std::vector<double> taps = sampled(model, [&](int u, int v) {
      const double p = (u * cosine + v * sine) / shape.sigma_1;
      const double q = (v * cosine - u * sine) / shape.sigma_2;
      return std::exp(-(p * p + q * q) / 2) /
             (2 * std::numbers::pi * shape.sigma_1 * shape.sigma_2);
    });
    model.basis.insert(model.basis.end(), taps.begin(), taps.end());
    model.coefficients.push_back(1);
  }
  model.check();
  return model;
}

KernelModel KernelModel::alard_lupton(int side, std::span<const ModulatedGaussian> list) {
  require_size(side, side);
  if (side < 3 || side % 2 == 0) {
    fail(Error::Kind::invalid_option, "an Alard-Lupton basis needs an odd size from 3 up, not {}",
         side);
  }
  KernelModel model{side, side};
  const double radius = model.left();
  for (const ModulatedGaussian& shape : list) {
    require_width(shape.sigma);
    const auto bell = [&](int u, int v) {
      return std::exp(-(u * u + v * v) / (2 * shape.sigma * shape.sigma));
    };
    const double flux = sum_of(sampled(model, bell));
    for (int total = 0; total <= shape.degree; ++total) {
      for (int q = 0; q <= total; ++q) {
        append_without_flux(model, sampled(model, [&](int u, int v) {
                              return bell(u, v) / flux * std::pow(u / radius, total - q) *
                                     std::pow(v / radius, q);
                            }));
      }
    }
  }
  model.check();
  return model;
}

int KernelModel::bases() const {
  return width > 0 && height > 0 ? static_cast<int>(std::ssize(basis) / width / height) : 0;
}

std::vector<double> KernelModel::at(double x, double y) const {
  const std::vector<double> terms = spatial.at(x, y);
  const std::int64_t count = std::int64_t{width} * height;
  std::vector<double> taps(count);
  for (int k = 0; k < bases(); ++k) {
    const double weight = std::inner_product(terms.begin(), terms.end(),
                                             coefficients.begin() + k * std::ssize(terms), 0.0);
    for (std::int64_t tap = 0; tap < count; ++tap) taps[tap] += weight * basis[k * count + tap];
  }
  return taps;
}

void KernelModel::check() const {
  constexpr auto kind = Error::Kind::invalid_input;
  require_size(width, height);
  if (bases() < 1 || std::ssize(basis) != std::int64_t{bases()} * width * height) {
    fail(kind, "the basis has {} values, which are not one or more images of {} x {}", basis.size(),
         width, height);
  }
  if (left() < 0 || left() >= width || top() < 0 || top() >= height) {
    fail(kind, "the centre ({}, {}) lies outside the {} x {} kernel", left(), top(), width, height);
  }
  if (spatial.degree < 0 || spatial.degree > SpatialTerms::max_degree) {
    fail(kind, "the spatial degree must be from 0 to {}, not {}", SpatialTerms::max_degree,
         spatial.degree);
  }
  if (std::ssize(coefficients) != std::int64_t{bases()} * spatial.count()) {
    fail(kind, "{} bases of degree {} need {} coefficients each, but there are {} in all", bases(),
         spatial.degree, spatial.count(), coefficients.size());
  }
  const auto is_span = [](double length) { return length > 0 && std::isfinite(length); };
  if (spatial.kind == SpatialTerms::Kind::chebyshev &&
      !(is_span(spatial.x_max - spatial.x_min) && is_span(spatial.y_max - spatial.y_min))) {
    fail(kind, "the Chebyshev box, x {} to {} and y {} to {}, is empty", spatial.x_min,
         spatial.x_max, spatial.y_min, spatial.y_max);
  }
  const auto is_finite = [](double value) { return std::isfinite(value); };
  if (!std::ranges::all_of(basis, is_finite) || !std::ranges::all_of(coefficients, is_finite)) {
    fail(kind, "the kernel model holds a value that is not finite");
  }
}

std::vector<KernelModel::ModulatedGaussian> parse_modulated_gaussians(std::string_view text) {
  std::vector<KernelModel::ModulatedGaussian> list;
  for (const std::string_view item : split_list(text)) {
    const std::vector<double> pair = parse_numbers(item, "the basis", ':');
    if (pair.size() != 2 || pair[1] != std::round(pair[1]) || pair[1] < 0 ||
        pair[1] > max_modulation) {
      fail(Error::Kind::invalid_option,
           "the basis must be sigma:degree pairs with degrees from 0 to {}, such as "
           "0.7:4,1.5:2,3:2, but has '{}'",
           max_modulation, item);
    }
    require_width(pair[0]);
    list.push_back({pair[0], static_cast<int>(pair[1])});
  }
  return list;
}

std::vector<KernelModel::Gaussian> parse_gaussians(std::string_view text) {
  std::vector<KernelModel::Gaussian> list;
  for (const std::string_view item : split_list(text)) {
    const std::vector<double> shape = parse_numbers(item, "the list of Gaussians", ':');
    if (shape.empty() || shape.size() > 3) {
      fail(Error::Kind::invalid_option,
           "a Gaussian must be sigma, sigma:sigma or sigma:sigma:degrees, not '{}'", item);
    }
    const double degrees = shape.size() == 3 ? shape[2] : 0;
    list.push_back({shape[0], shape[shape.size() == 1 ? 0 : 1], degrees * std::numbers::pi / 180});
    require_width(std::min(list.back().sigma_1, list.back().sigma_2));
  }
  return list;
}

}  // namespace calotype
