// A pipeline's table of speed and accuracy targets.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "host/cli/common/workload.hpp"

namespace calotype::cli {

/// The peer's figure, and the most that ours must be and is meant to become, in the row's unit.
struct Limits {
  double peer = 0;
  double must = 0;
  std::optional<double> goal = {};
  /// Then they are the least.
  bool more_is_better = false;
};

/// For CPU times, which drift from machine to machine: how many times faster than the peer.
struct Speedups {
  double peer_ms = 0;  ///< On Zen 5 cores with AVX-512.
  double must = 0;
  double goal = 0;
  /// A peer without vector code loses nothing without AVX-512, so half the ratio counts there.
  bool scalar_peer = false;
  int peer_threads = 2;
};

struct TimedRow {
  Workload workload;
  std::string peer;
  std::variant<Speedups, Limits> target;  ///< Limits are in milliseconds.
};

/// An error, a score, an amount of memory, or the time of one stage.
struct MeasuredRow {
  std::string name;
  std::string unit;
  /// Gets a context that has not been used.
  std::function<double(const Context&)> measure;
  std::string peer;
  Limits target;
  Devices devices = Devices::both;
};

struct Benchmark {
  std::vector<TimedRow> timed;
  std::vector<MeasuredRow> measured;
  /// What the inputs are, and above all whether synthetic ones stand in for real ones.
  std::vector<std::string> notes;
};

/// The file in the folder that CALOTYPE_TEST_DATA names, if it is there.
std::optional<std::filesystem::path> find_test_data(const std::string& relative_path);

/// The most that the pools of the context's own device have held.
double peak_pool_bytes(const Context& context);

/// What bears on comparing a time taken here with the table's.
struct Machine {
  bool has_avx512 = false;
  bool is_zen3 = false;

  static Machine here();
};

/// The ratios as milliseconds on that machine. `peer_ms` is the peer's time there, if it is known.
Limits limits_on(const Machine& machine, const Speedups& speedups, std::optional<double> peer_ms);

/// "goal", "must" or "missed".
std::string_view verdict(double figure, const Limits& limits);

}  // namespace calotype::cli
