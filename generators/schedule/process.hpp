#pragma once

#include <limits>
#include <string>
#include <vector>

#include "runtime/function_ref.hpp"

namespace calotype {

struct ProcessResult {
  enum class End { exited, signalled, timed_out };

  End end = End::exited;
  int code = 0;  ///< The exit status, or the signal.
  std::string output;
  std::string errors;

  bool succeeded() const { return end == End::exited && code == 0; }
  /// Why it did not, in one line.
  std::string explanation() const;
};

/// Runs a program, found on PATH, without a shell, and gathers what it prints. Past the time limit
/// it is killed. So it is if the calling thread dies.
ProcessResult run_process(const std::vector<std::string>& arguments,
                          double limit_seconds = std::numeric_limits<double>::infinity());

/// Likewise for a function, in a copy of this process. What it returns becomes the output; an
/// exception becomes status 1 and the errors. No other thread may be running.
ProcessResult run_in_child(FunctionRef<std::string()> function,
                           double limit_seconds = std::numeric_limits<double>::infinity());

/// The standard output of a program that must succeed; else throws with its errors.
std::string output_of(const std::vector<std::string>& arguments);

}  // namespace calotype
