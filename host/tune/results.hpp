// What a study comes to: schedule files, a table and a plot.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "host/tune/study.hpp"
#include "host/tune/task.hpp"

namespace calotype::tune {

struct KernelResult {
  std::string kernel;
  std::string workload;
  double share = 0;
  /// Of the kernel; for a hand-written one, of the whole workload. 0 if nothing was measured.
  double shipped_seconds = 0;
  double tuned_seconds = 0;
  bool replaced = false;
  Settings shipped;
  Settings tuned;
  /// Nothing where the autoscheduler gave no kernel that works.
  std::map<std::string, std::optional<double>> baseline_seconds;
  /// The knobs' values that were tried, in order.
  std::vector<Trial> trials;
};

struct Results {
  /// Throws if the study has not been measured on the machine that it is for.
  Results(const Task& task, const Study& study);

  /// Markdown, which reads well in a terminal too.
  std::string tables() const;
  /// SVG: each trial's time, and the best so far, against the number of trials.
  std::string plot() const;
  /// Writes <profile>/<kernel>.json, report.md and report.svg into the task's folder.
  void write(const Task& task) const;

  std::string machine;
  std::vector<KernelResult> kernels;
  /// Whole workloads under the tuned schedules; empty if all stay as shipped.
  std::vector<Comparison> workloads;
};

}  // namespace calotype::tune
