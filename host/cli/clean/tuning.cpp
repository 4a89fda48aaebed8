// The workloads that the CLEAN kernels are tuned on, and when two results are the same.
#include <algorithm>
#include <cmath>

#include "host/cli/clean/clean.hpp"
#include "host/cli/clean/workloads.hpp"
#include "kernels/clean.hpp"

namespace calotype::cli {
namespace {

/// Rounding may change which of two near peaks comes first, which moves little of the residual.
std::optional<std::string> disagreement(const std::vector<Array>& wanted,
                                        const std::vector<Array>& found) {
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    if (wanted[index].shape() != found[index].shape()) return "the images differ in size";
    if (wanted[index].empty()) continue;
    const std::span ours = wanted[index].span<float>();
    const std::span theirs = found[index].span<float>();
    double size = 0;
    double difference = 0;
    for (std::size_t pixel = 0; pixel < ours.size(); ++pixel) {
      if (std::isnan(ours[pixel]) && std::isnan(theirs[pixel])) continue;
      size += std::abs(ours[pixel]);
      difference += std::abs(ours[pixel] - theirs[pixel]);
    }
    if (!(difference <= 0.02 * size)) return "the model or the residual differs";
  }
  return {};
}

}  // namespace

Tuning clean_tuning() {
  const std::vector<Workload> workloads{
      {"F1024", Devices::both, cleaning(1024, multiscale_workload(), Residence::device)},
      {"F512", Devices::both, cleaning(512, multiscale_workload(), Residence::device)},
      {"F1024-hogbom", Devices::both, cleaning(1024, hogbom_workload(), Residence::device)},
  };
  return {{kernels::clean}, workloads, disagreement};
}

}  // namespace calotype::cli
