// Running workloads. Each call here makes a child process, so that nothing that a candidate does
// can harm the tuner, and so that the tuner itself never starts the GPU's driver.
#pragma once

#include <limits>
#include <string>
#include <vector>

#include "host/tune/study.hpp"
#include "host/tune/task.hpp"

namespace calotype::tune {

/// With `on_target` false it runs on this machine's CPU, whatever the task's device and profile.
Survey take_survey(const Task& task, bool on_target);

struct Match {
  /// All are swapped in at once.
  std::vector<Candidate> candidates;
  std::vector<std::string> workloads;
  /// Whose time counts; if empty, the whole run's.
  std::string timed_kernel;
  double seconds_each = 0.2;
  /// A ratio at which two rounds are enough to give up.
  double hopeless = std::numeric_limits<double>::infinity();
};

struct MatchResult {
  Status status = Status::measured;
  std::string detail;
  std::vector<Comparison> comparisons;  ///< One for each workload, if the status is `measured`.
};

/// Checks the candidates' results against the shipped schedules', then times the two in turns.
MatchResult play(const Task& task, const Match& match, double limit_seconds);

}  // namespace calotype::tune
