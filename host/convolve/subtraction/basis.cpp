#include "host/convolve/subtraction/basis.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace calotype::convolve {

SeparableBasis::SeparableBasis(std::span<const KernelModel::ModulatedGaussian> gaussians,
                               int kernel_radius)
    : radius(kernel_radius) {
  std::vector<double> sums;
  for (const auto& [sigma, degree] : gaussians) {
    // u^p exp(-u^2 / 2) peaks at sqrt(p), and is below 1e-6 of that some five further on.
    const auto reach =
        static_cast<int>(std::min<double>(radius, std::ceil(sigma * (5.3 + std::sqrt(degree)))));
    const auto bell = [&](int u) { return std::exp(-u * u / (2 * sigma * sigma)); };
    double flux = 0;
    for (int u = -reach; u <= reach; ++u) flux += bell(u);

    const auto first = static_cast<int>(reaches.size());
    for (int power = 0; power <= degree; ++power) {
      for (int u = -radius; u <= radius; ++u) {
        filters.push_back(std::abs(u) > reach ? 0 : bell(u) / flux * std::pow(u / sigma, power));
      }
      reaches.push_back(reach);
      sums.push_back(power % 2 == 0 ? std::reduce(filters.end() - side(), filters.end()) : 0);
    }
    for (int total = 0; total <= degree; ++total) {
      for (int q = 0; q <= total; ++q) pairs.push_back({first + q, first + total - q});
    }
  }
  for (const auto& [down, across] : pairs) fluxes.push_back(sums[down] * sums[across]);
  fluxes.front() = 0;
}

std::vector<double> SeparableBasis::images() const {
  std::vector<double> taps(count() * side() * side());
  for (int k = 0, at = 0; k < count(); ++k) {
    for (int j = 0; j < side(); ++j) {
      for (int i = 0; i < side(); ++i, ++at) {
        taps[at] = filters[pairs[k].down * side() + j] * filters[pairs[k].across * side() + i] -
                   fluxes[k] * taps[j * side() + i];
      }
    }
  }
  return taps;
}

}  // namespace calotype::convolve
