#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "host/cli/common/pipeline_command.hpp"
#include "host/cli/common/steps.hpp"

namespace calotype::cli {

enum class Devices { cpu, cuda, both };

bool includes(Devices devices, const Device& device);

/// A compute step with its input: what gets timed.
struct Workload {
  std::string name;
  Devices devices = Devices::both;
  /// Makes the input and plans on the context. Each call of the result computes once, to the end.
  std::function<Compute(const Context&)> prepare;
  /// How many runs such a call queues before it waits. `bench` gives the time of one.
  int runs_per_call = 1;
};

/// The compute step of a command, over these of its items.
Workload workload_of(const std::shared_ptr<PipelineCommand>& command,
                     const std::vector<Item>& items);

struct Timing {
  double median_seconds = 0;
  double least_seconds = 0;
  int runs = 0;
  Report report;  ///< Of the last run.
};

/// Warms the step up, then repeats it for about `seconds`, and at least three times.
Timing time_warm_runs(const Compute& compute, double seconds);

}  // namespace calotype::cli
