#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "host/tune/measure.hpp"
#include "host/tune/search.hpp"
#include "host/tune/study.hpp"
#include "host/tune/task.hpp"
#include "runtime/stopwatch.hpp"

namespace calotype::tune {

/// Searches the knobs of a task's kernels. Whatever it learns goes straight into the study, and
/// each call carries on from there. If the task's `progress` says to stop, it throws
/// Kind::cancelled.
class Tuner {
 public:
  explicit Tuner(Task task);

  /// Builds and measures candidates within the budget, then confirms the best.
  void search();
  /// Builds `count` more candidates for another machine to measure. Nothing runs on the target.
  void build_bundle(int count);
  /// As `search`, without generators: over the bundle's candidates, and any values of the
  /// hand-written kernels' knobs.
  void measure_bundle();

  const Task& task() const { return task_; }
  const Study& study() const { return study_; }

 private:
  void survey_target();
  void record_survey(const Survey& survey);
  void explore(double until_part, bool can_build);
  void confirm(const std::string& kernel);
  /// Confirms the finalists, and times the winners together.
  void conclude();

  /// Those that have knobs and that a workload uses.
  std::vector<std::string> tunable_kernels() const;
  const Survey::Use& use_of(const std::string& kernel) const;
  bool is_generated(const std::string& kernel) const;
  Search model_of(const std::string& kernel) const;
  std::vector<Candidate> missing_baselines() const;
  std::vector<Candidate> propose(const std::string& kernel, int count) const;
  std::optional<Candidate> next_built(const std::string& kernel) const;
  /// The right ones among the knobs' values, fastest first.
  std::vector<Trial> ranking(const std::string& kernel) const;

  std::set<std::string> variants_to_build(const std::string& name) const;
  void build(const std::vector<Candidate>& candidates,
             double seconds_left = std::numeric_limits<double>::infinity());
  void measure(const Candidate& candidate);
  MatchResult play(const Match& match);
  void report_progress(const std::string& news = {});

  Task task_;
  Study study_;
  Stopwatch watch_;
  /// When building a bundle, the part of it that is done.
  std::optional<double> bundle_part_;
};

}  // namespace calotype::tune
