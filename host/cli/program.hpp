#pragma once

#include <string>
#include <vector>

#include "host/cli/common/team.hpp"

namespace calotype::cli {

/// The whole program, from the words after its name to its exit status.
int run_program(const std::vector<std::string>& words, Team& team);

}  // namespace calotype::cli
