// The three steps of a pipeline's command. Each hands back the next, with its data bound:
//
//   Read read = command.plan(context);      once
//   Compute compute = read(item, threads);  on any thread
//   Outcome outcome = compute(progress);    one at a time; as often as wanted
//   outcome.write(files, threads);          on any thread; once
//
// So batches, `bench` and whatever else drives a command need to know nothing of its types.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "calotype/array.hpp"
#include "calotype/context.hpp"
#include "calotype/error.hpp"
#include "calotype/report.hpp"

#include "host/io/output_files.hpp"
#include "runtime/thread_pool.hpp"

namespace calotype::cli {

/// What succeeds or fails as one: an image, a pair, a frame.
struct Item {
  /// Every file that the result depends on. The first names the item in messages.
  std::vector<std::filesystem::path> inputs;
  std::vector<std::filesystem::path> outputs;
  /// Where the first input holds several items, which one this is: "page 3".
  std::string part = {};
  /// In a series, a digest of the earlier items that the result depends on.
  std::string history = {};

  std::string name() const { return inputs.front().string() + (part.empty() ? "" : ": " + part); }
};

struct Outcome {
  Report report;
  /// Every array of the result, finished, on the host or the device.
  std::vector<Array> arrays;
  /// Writes the item's outputs. It does not use the context.
  std::function<void(io::OutputSet& files, ThreadPool& threads)> write = {};
  /// For work that has only been handed to one of several devices, in place of all the above. A
  /// batch calls it for the outcome once the next item has its turn.
  std::function<Outcome()> wait = {};
};

/// Whether a file is to blame, rather than the call, the device or the machine.
inline bool is_bad_input(const Error& error) {
  return error.kind() == Error::Kind::io || error.kind() == Error::Kind::invalid_input;
}

using Compute = std::function<Outcome(const Progress& progress)>;
using Read = std::function<Compute(const Item& item, ThreadPool& threads)>;

}  // namespace calotype::cli
