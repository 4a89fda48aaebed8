// The lines pipeline's part of the program.
#pragma once

#include <filesystem>
#include <memory>

#include "host/cli/common/benchmark.hpp"
#include "host/cli/common/command.hpp"
#include "host/cli/common/demonstration.hpp"
#include "host/cli/common/tuning.hpp"

namespace calotype::cli {

std::unique_ptr<Command> make_lines_command();
std::unique_ptr<Command> make_segments_command();
Benchmark lines_benchmark();
Tuning lines_tuning();
Demonstration demonstrate_lines(const Context& context, const std::filesystem::path& folder);

}  // namespace calotype::cli
