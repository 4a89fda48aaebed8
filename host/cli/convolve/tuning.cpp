// The workloads that the convolution kernels are tuned on, and when two results are the same.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "host/cli/convolve/convolve.hpp"
#include "host/cli/convolve/workloads.hpp"
#include "host/scenes/kernels.hpp"
#include "kernels/common.hpp"
#include "kernels/convolve.hpp"

namespace calotype::cli {
namespace {

bool same_pixels(const Array& wanted, const Array& found) {
  if (wanted.shape() != found.shape()) return false;
  if (wanted.empty()) return true;
  if (wanted.type() != DType::f32) {
    return std::memcmp(wanted.data(), found.data(), wanted.bytes()) == 0;
  }
  // A difference is small where its terms are not, so its rounding goes by the largest pixel.
  float largest = 0;
  for (const float value : wanted.span<float>()) {
    if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
  }
  return std::ranges::equal(wanted.span<float>(), found.span<float>(), [&](float a, float b) {
    return a == b || std::abs(a - b) <= 1e-4F * largest || (std::isnan(a) && std::isnan(b));
  });
}

std::optional<std::string> disagreement(const std::vector<Array>& wanted,
                                        const std::vector<Array>& found) {
  constexpr std::array names{"image", "variance", "mask", "matched image"};
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    if (!same_pixels(wanted[index], found[index])) {
      return fmt::format("the {} differs", names.at(index % names.size()));
    }
  }
  return {};
}

}  // namespace

Tuning convolve_tuning() {
  using Strategy = ConvolveOptions::Strategy;
  const auto matching = [](std::int64_t width, std::int64_t height, Strategy strategy) {
    return resident_convolution(width, height, scenes::matching_kernel(0, 4095),
                                {.normalize = false, .strategy = strategy});
  };
  const std::vector<Workload> workloads{
      {"A", Devices::both, resident_convolution(2048, 1489, scenes::five_gaussians(), {})},
      {"A-odd-width", Devices::cuda,
       resident_convolution(2047, 1489, scenes::five_gaussians(), {})},
      {"B-strip", Devices::cpu, matching(4096, 532, Strategy::combine)},
      {"B-strip-per-pixel", Devices::cpu, matching(2100, 276, Strategy::per_pixel)},
      {"B", Devices::cuda, matching(4096, 4096, Strategy::per_pixel)},
      {"B-combined", Devices::cuda, matching(2048, 2048, Strategy::combine)},
      {"C", Devices::both, resident_subtraction(2048, {})},
      {"C-with-limits", Devices::both, resident_subtraction(1024, {.max_value = 60000})},
  };
  return {{kernels::convolve, kernels::common}, workloads, disagreement};
}

}  // namespace calotype::cli
