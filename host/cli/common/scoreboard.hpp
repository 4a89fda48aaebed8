// What `bench` has measured, as a table and as JSON.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "host/cli/common/benchmark.hpp"
#include "host/cli/common/json.hpp"

namespace calotype::cli {

struct Score {
  std::string pipeline;
  std::string name;
  double figure = 0;
  std::string unit;
  int threads = 0;
  std::optional<Timing> timing = {};
  /// For one run. On the CPU, summed over the threads.
  std::map<std::string, double> kernel_seconds = {};

  std::string peer = {};
  std::optional<Limits> limits = {};
  /// False when the peer's time is for another number of threads.
  bool comparable = true;
};

std::string table_heading();
/// The score's line, and one for each of its kernels.
std::string table_lines(const Score& score);
Json json_of(const Score& score);

}  // namespace calotype::cli
