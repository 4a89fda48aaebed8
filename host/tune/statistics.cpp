#include "host/tune/statistics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace calotype::tune {
namespace {

/// Less than this comes and goes with where the linker puts the code.
constexpr double least_gain = 0.01;
constexpr double worst_ratio = 1.10;

}  // namespace

double error_of_median(std::vector<double> values) {
  const double middle = median(values);
  for (double& value : values) value = std::abs(value - middle);
  // For normal noise, the deviation is 1.48 median deviations, and a median's error 1.25 a mean's.
  return 1.25 * 1.48 * median(values) / std::sqrt(values.size());
}

Confirmation judge(const Candidate& candidate,
                   const std::vector<std::vector<Comparison>>& processes) {
  Confirmation verdict{.candidate = candidate, .accepted = false, .reason = {}, .comparisons = {}};
  double log_sum = 0;
  for (std::size_t workload = 0; workload < processes.front().size(); ++workload) {
    std::vector<Comparison> repeats;
    repeats.reserve(processes.size());
    for (const auto& process : processes) repeats.push_back(process[workload]);
    std::ranges::sort(repeats, {}, &Comparison::ratio);
    verdict.comparisons.push_back(repeats[repeats.size() / 2]);
    log_sum += std::log(verdict.comparisons.back().ratio);
  }
  const auto gains = [](const std::vector<Comparison>& process) {
    return -std::log(process.front().ratio) > std::max(least_gain, 2 * process.front().noise);
  };
  const Comparison worst = std::ranges::max(verdict.comparisons, {}, &Comparison::ratio);
  if (!std::ranges::all_of(processes, gains)) {
    verdict.reason = "its gain is within the noise";
  } else if (worst.ratio > worst_ratio || log_sum > 0) {
    verdict.reason =
        fmt::format("it takes {:.2f} times as long on {}", worst.ratio, worst.workload);
  } else {
    verdict.accepted = true;
  }
  return verdict;
}

void judge_whole_runs(Confirmation& verdict, const std::vector<Comparison>& wholes) {
  for (const Comparison& whole : wholes) {
    if (std::log(whole.ratio) <= least_gain + 2 * whole.noise) continue;
    verdict.accepted = false;
    verdict.reason =
        fmt::format("all of {} takes {:.2f} times as long", whole.workload, whole.ratio);
  }
}

}  // namespace calotype::tune
