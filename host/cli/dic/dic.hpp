// The dic pipeline's part of the program.
#pragma once

#include <filesystem>
#include <memory>

#include "host/cli/common/benchmark.hpp"
#include "host/cli/common/command.hpp"
#include "host/cli/common/demonstration.hpp"
#include "host/cli/common/tuning.hpp"

namespace calotype::cli {

std::unique_ptr<Command> make_dic_command();
std::unique_ptr<Command> make_strain_command();
std::unique_ptr<Command> make_track_command();
Benchmark dic_benchmark();
Tuning dic_tuning();
Demonstration demonstrate_dic(const Context& context, const std::filesystem::path& folder);

}  // namespace calotype::cli
