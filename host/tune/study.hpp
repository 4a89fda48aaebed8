// All that a tuning run has learnt, kept in a file so that it can resume or move between machines.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "generators/schedule/schedule.hpp"

namespace calotype::tune {

/// A kernel under a schedule: its knobs' values, or what an autoscheduler makes of it.
struct Candidate {
  std::string kernel;
  Settings settings;
  std::string autoscheduler = {};

  /// Unique, and fit for a folder's name.
  std::string id() const;
  bool operator==(const Candidate&) const = default;
};

enum class Status {
  built,     ///< Waiting to be measured.
  measured,  ///< Right, and timed.
  invalid,   ///< Its knobs conflict.
  unbuildable,
  wrong,
  failed,  ///< It raised an error.
  crashed,
  hung,
};

std::string name_of(Status status);

/// Median seconds on one workload, from runs that took turns.
struct Comparison {
  std::string workload;
  double shipped_seconds = 0;
  double ratio = 1;  ///< The candidate's time over the shipped schedule's.
  double noise = 0;  ///< The standard error of that ratio's logarithm.
};

struct Trial {
  Candidate candidate;
  Status status = Status::built;
  std::string detail = {};
  Comparison comparison = {};
  double cost_seconds = 0;  ///< Of building and measuring it.
};

/// A leading candidate, timed again in several processes and on several sizes.
struct Confirmation {
  Candidate candidate;
  bool accepted = false;
  std::string reason;
  std::vector<Comparison> comparisons;
};

/// Where the shipped pipeline spends its time.
struct Survey {
  struct Use {
    double share = 0;  ///< Of the kernels' time, averaged over the workloads.
    std::set<std::string> variants;
    std::vector<std::string> workloads;
  };

  /// Empty if this was taken on a build machine's CPU, in place of the machine to tune for.
  std::string machine;
  double seconds = 0;  ///< To prepare and run every workload.
  std::map<std::string, Use> kernels;
};

/// Whole workloads, with all the winners at once.
struct Summary {
  std::vector<Candidate> winners;
  std::vector<Comparison> comparisons;
};

class Study {
 public:
  static constexpr const char* file_name = "study.jsonl";

  /// Reads the folder's file, or starts one. Throws if it was started for another `identity`.
  Study(const std::filesystem::path& folder, const std::map<std::string, std::string>& identity);

  /// Each is on disk when this returns. A later record of the same thing replaces the earlier.
  void record(const Survey& survey);
  void record(const Trial& trial);
  void record(const Confirmation& confirmation);
  void record(const Summary& summary);

  const std::optional<Survey>& survey() const { return survey_; }
  const Summary& summary() const { return summary_; }
  /// In the order of their last records.
  std::vector<Trial> trials_of(const std::string& kernel) const;
  const Trial* find_trial(const Candidate& candidate) const;
  const Confirmation* find_confirmation(const Candidate& candidate) const;
  /// The fastest candidate whose confirmation was accepted.
  const Confirmation* winner_of(const std::string& kernel) const;

 private:
  void load(const std::map<std::string, std::string>& identity);
  void append(const std::string& line);

  std::filesystem::path path_;
  /// It waits for the first record, so that a call that fails at once does not claim the folder.
  std::string unwritten_header_;
  std::optional<Survey> survey_;
  std::vector<Trial> trials_;
  std::vector<Confirmation> confirmations_;
  Summary summary_;
};

}  // namespace calotype::tune
