#pragma once

#include <memory>

#include "host/cli/common/team.hpp"

namespace calotype::cli {

/// Starts MPI, and gives the ranks of the job as a team. The team's end shuts MPI down.
std::unique_ptr<Team> join_mpi_world();

}  // namespace calotype::cli
