// The two ways in which `clean` goes through an observation.
#pragma once

#include <memory>

#include "host/cli/clean/results.hpp"
#include "host/cli/common/steps.hpp"

namespace calotype::cli {

struct CleanJob {
  std::shared_ptr<Cleaner> cleaner;
  std::shared_ptr<const io::Observation> observation;
  CleanOutputs outputs;
};

/// Reads all planes now, and holds them: for one plane, or for channels that are joined.
Compute read_whole(const CleanJob& job, ThreadPool& threads);

/// Reads, cleans and writes each plane within the compute step, so that a cube may exceed memory.
/// The write step gives the files their names. Without a prefix, nothing is written.
Compute stream_planes(const CleanJob& job);

}  // namespace calotype::cli
