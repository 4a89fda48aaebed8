#pragma once

#include <string>
#include <vector>

#include "calotype/report.hpp"

#include "host/cli/common/command.hpp"
#include "host/cli/common/steps.hpp"

namespace calotype::cli {

class Team;

struct BatchSettings {
  int threads = 1;
  /// A text of all that shapes the results besides the inputs. Outputs remember it.
  std::string options;
  bool resume = false;
  bool show_progress = false;  ///< And the warnings of each item.
  /// Processes that share the items. All run the batch, and the leader gets every result.
  Team* team = nullptr;
};

struct ItemResult {
  enum class State { done, skipped, failed };

  State state = State::skipped;
  Report report;
  Seconds seconds;
  std::string error;
};

/// Takes every item through read, compute and write. A failure is printed, leaves none of that
/// item's outputs, and stops no other item.
///
/// Each thread carries one item at a time, which bounds the memory. Reading and writing overlap
/// freely, while the items take turns, in their order, at the context and its own threads.
std::vector<ItemResult> run_batch(const std::vector<Item>& items, const Read& read,
                                  const BatchSettings& settings);

}  // namespace calotype::cli
