#include "host/cli/commands.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/cli/clean/clean.hpp"
#include "host/cli/convolve/convolve.hpp"
#include "host/cli/dic/dic.hpp"
#include "host/cli/edges/edges.hpp"
#include "host/cli/lines/lines.hpp"
#include "runtime/fail.hpp"

namespace calotype::cli {

std::vector<Pipeline> pipelines(const std::vector<std::string>& names) {
  std::vector<Pipeline> all{
      {"edges", {make_edges_command}, edges_benchmark, edges_tuning, demonstrate_edges},
      {"convolve",
       {make_convolve_command, make_subtract_command},
       convolve_benchmark,
       convolve_tuning,
       demonstrate_convolve},
      {"clean", {make_clean_command}, clean_benchmark, clean_tuning, demonstrate_clean},
      {"dic",
       {make_dic_command, make_strain_command, make_track_command},
       dic_benchmark,
       dic_tuning,
       demonstrate_dic},
      {"lines",
       {make_lines_command, make_segments_command},
       lines_benchmark,
       lines_tuning,
       demonstrate_lines},
  };
  if (names.empty()) return all;

  std::vector<Pipeline> chosen;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(all, name, &Pipeline::name);
    if (found == all.end()) {
      std::vector<std::string_view> known;
      std::ranges::transform(all, std::back_inserter(known), &Pipeline::name);
      fail(Error::Kind::invalid_option, "'{}' is not a pipeline; choose from {}", name,
           fmt::join(known, ", "));
    }
    chosen.push_back(*found);
  }
  return chosen;
}

std::vector<std::unique_ptr<Command>> all_commands() {
  std::vector<std::unique_ptr<Command>> commands;
  for (const Pipeline& pipeline : pipelines()) {
    for (const MakeCommand make : pipeline.commands) commands.push_back(make());
  }
  for (const MakeCommand make :
       {make_demo_command, make_bench_command, make_tune_command, make_devices_command}) {
    commands.push_back(make());
  }
  return commands;
}

std::unique_ptr<Command> make_command(std::string_view name) {
  for (std::unique_ptr<Command>& command : all_commands()) {
    if (command->usage().name == name) return std::move(command);
  }
  fail(Error::Kind::invalid_option, "'{}' is not a command", name);
}

InnerCommand::InnerCommand(const std::vector<std::string>& words, const Call& outer) {
  if (words.empty()) fail(Error::Kind::invalid_option, "a command must follow '--'");
  command = std::dynamic_pointer_cast<PipelineCommand>(std::shared_ptr(make_command(words[0])));
  if (!command) fail(Error::Kind::invalid_option, "'{}' has no compute step", words[0]);
  call = parse_call(*command, {words.begin() + 1, words.end()}, outer);
}

}  // namespace calotype::cli
