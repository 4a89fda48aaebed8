// What the tuner is asked to do. It knows pipelines only through these types.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "calotype/context.hpp"

#include "runtime/kernel_table.hpp"

namespace calotype::tune {

/// Runs a pipeline once, to the end, and returns its result's arrays, wherever they lie.
using Run = std::function<std::vector<Array>()>;

struct Workload {
  std::string name;
  /// Makes the input and plans. It is only ever called in a child process.
  std::function<Run(const Context&)> prepare;
};

/// Given two results in host memory, says how the second differs by more than rounding, if it does.
using Disagreement =
    std::function<std::optional<std::string>(const std::vector<Array>&, const std::vector<Array>&)>;

struct Task {
  /// The pipeline's name, or the user's command.
  std::string subject;
  /// A kernel is searched on the first of these that uses it, and a winner is checked on the first
  /// three. Kernels that none uses are left alone.
  std::vector<Workload> workloads;
  /// If not 0, only so many of the first workloads decide which kernels are tuned, and for how
  /// long.
  std::size_t own_workloads = 0;
  /// Without it, results must have the same bytes.
  Disagreement disagreement;
  std::vector<const Kernel*> kernels;
  Profile profile = Profile::generic;
  Device device;

  /// For the cache, the candidates, the schedule files and the report.
  std::filesystem::path folder;
  /// The programs that build the kernels, named after them.
  std::filesystem::path generators;

  double budget_seconds = 600;
  /// A trial may take this long, and ten times what the shipped schedules need.
  double patience_seconds = 30;
  /// Start from this profile's values, knowing nothing of the shipped ones.
  std::optional<Profile> start;
  /// Whether to time Halide's autoschedulers too.
  bool baselines = true;

  /// Told the part of the budget that is spent, and any news. False stops the run; it can resume.
  std::function<bool(double part, const std::string& news)> progress;
};

}  // namespace calotype::tune
