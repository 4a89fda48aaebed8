// Everything that the program can do.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "host/cli/common/benchmark.hpp"
#include "host/cli/common/command.hpp"
#include "host/cli/common/demonstration.hpp"
#include "host/cli/common/tuning.hpp"

namespace calotype::cli {

using MakeCommand = std::unique_ptr<Command> (*)();

/// What a pipeline brings to the program.
struct Pipeline {
  std::string_view name;
  std::vector<MakeCommand> commands;
  Benchmark (*benchmark)();
  Tuning (*tuning)();
  /// Writes the examples' inputs into the folder, and takes the figures.
  Demonstration (*demonstrate)(const Context& context, const std::filesystem::path& folder);
};

/// The pipelines of these names, or all of them for none. Throws for an unknown name.
std::vector<Pipeline> pipelines(const std::vector<std::string>& names = {});

/// A fresh object for each command, in the order of the help.
std::vector<std::unique_ptr<Command>> all_commands();
/// Throws for an unknown name.
std::unique_ptr<Command> make_command(std::string_view name);

/// A pipeline's command and its call, from the words after "--". Common options start from `outer`.
struct InnerCommand {
  InnerCommand(const std::vector<std::string>& words, const Call& outer);

  std::shared_ptr<PipelineCommand> command;
  Call call;
};

std::unique_ptr<Command> make_bench_command();
std::unique_ptr<Command> make_demo_command();
std::unique_ptr<Command> make_devices_command();
std::unique_ptr<Command> make_tune_command();

}  // namespace calotype::cli
