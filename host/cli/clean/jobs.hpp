// The ways in which `clean` goes through an observation.
#pragma once

#include <memory>

#include "host/cli/clean/plane_store.hpp"
#include "host/cli/clean/results.hpp"
#include "host/cli/common/steps.hpp"
#include "host/cli/common/team.hpp"

namespace calotype::cli {

struct StoredCube {
  PlaneStore store;
  std::shared_ptr<const io::Observation> observation = {};  ///< None if it cannot be read.
  std::int64_t resumed_planes = 0;
};

struct CleanJob {
  std::shared_ptr<Cleaner> cleaner;
  std::shared_ptr<const io::Observation> observation;
  CleanOutputs outputs;
  std::optional<StoredCube> stored = {};
};

/// Each member of the team cleans planes that the store lacks, as it falls free. A member that
/// fails stops: `stream_planes` does what is left over, and reports what is wrong with it.
StoredCube store_planes(Team& team, const Call& call, const io::ObservationSource& source,
                        const CleanOptions& options, const PlaneStore& store);

/// Reads all planes now, and holds them: for one plane, or for channels that are joined.
Compute read_whole(const CleanJob& job, ThreadPool& threads);

/// Reads, cleans and writes each plane within the compute step, so that a cube may exceed memory.
/// Stored planes are not cleaned again.
/// The write step gives the files their names. Without a prefix, nothing is written.
Compute stream_planes(const CleanJob& job);

}  // namespace calotype::cli
