#include <cstdlib>

#include "host/cli/mpi/world.hpp"
#include "host/cli/program.hpp"

// NOLINTNEXTLINE(bugprone-exception-escape): only if a message itself cannot be made.
int main(int count, char** words) {
  using namespace calotype::cli;
  // `tune` starts this program again, and that child is no rank of the job.
  constexpr const char* mark = "CALOTYPE_CHILD_OF_RANK";
  const bool is_child = std::getenv(mark) != nullptr;
  setenv(mark, "1", 1);
  const std::unique_ptr<Team> team = is_child ? std::make_unique<Team>() : join_mpi_world();
  return run_program({words + 1, words + count}, *team);
}
