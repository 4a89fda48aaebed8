#pragma once

#include <span>
#include <vector>

#include "host/cli/common/workload.hpp"
#include "host/tune/task.hpp"

namespace calotype::cli {

/// What a pipeline tells the tuner. tune::Task explains the members.
struct Tuning {
  /// Its own kernels, and the common ones: lists from the "kernels/<name>.hpp" headers.
  std::vector<std::span<const Kernel* const>> kernels;
  std::vector<Workload> workloads;
  tune::Disagreement disagreement;
};

}  // namespace calotype::cli
