// Candidates as files: built by a kernel's generator, and loaded into a running program.
#pragma once

#include <deque>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "host/tune/study.hpp"
#include "host/tune/task.hpp"

namespace calotype::tune {

const Kernel& kernel_named(const Task& task, const std::string& name);
/// The knobs, with the values that this program was built with.
Schedule shipped_schedule(const Kernel& kernel, Profile profile);
/// Whether a generator makes its code. A hand-written kernel reads its knobs when it is planned.
bool is_generated(const Kernel& kernel, Profile profile);

/// Runs the generator for these variants. The trial is `built`, `invalid` or `unbuildable`.
Trial build_candidate(const Task& task, const Candidate& candidate,
                      const std::set<std::string>& variants, double limit_seconds);
/// Frees the disk of a candidate that will not be run again.
void remove_candidate(const Task& task, const Candidate& candidate);

/// A candidate, ready for Engine::substitute. Its code stays loaded until the process ends.
class LoadedCandidate {
 public:
  LoadedCandidate(const Task& task, const Candidate& candidate);
  LoadedCandidate(const LoadedCandidate&) = delete;
  LoadedCandidate& operator=(const LoadedCandidate&) = delete;

  const std::string& kernel() const { return kernel_; }
  const KernelBuild& build() const { return build_; }

 private:
  std::string kernel_;
  std::vector<KnobValue> knobs_;
  std::deque<std::string> fatbins_;
  std::vector<KernelVariant> variants_;
  KernelBuild build_;
};

}  // namespace calotype::tune
