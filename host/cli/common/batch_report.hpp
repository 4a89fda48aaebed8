#pragma once

#include <vector>

#include "host/cli/common/batch.hpp"
#include "host/cli/common/json.hpp"

namespace calotype::cli {

/// What a finished batch tells its user.
struct BatchReport {
  const std::vector<Item>& items;
  const std::vector<ItemResult>& results;
  double elapsed;

  /// The members "counts", "seconds" and "items".
  void add_to(Json& report) const;
  /// Each item's findings, and a line for the whole.
  void tell_summary() const;
};

}  // namespace calotype::cli
