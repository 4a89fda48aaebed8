#include "host/cli/program.hpp"

#include <fmt/core.h>

#include <csignal>
#include <cstdio>

#include "calotype/error.hpp"

#include "host/cli/commands.hpp"
#include "host/cli/common/pipeline_command.hpp"

namespace calotype::cli {
namespace {

std::string overview() {
  std::string text =
      "calotype demo -o demo\n"
      "calotype edges photo.png -o out --plot\n"
      "calotype subtract science.fits template.fits -o diff.fits --plot\n\n"
      "Scientific imaging pipelines for CPUs and CUDA.\n\n"
      "Usage: calotype COMMAND [OPTIONS]\n\n";
  for (const auto& command : all_commands()) {
    text += fmt::format("  {:<10}{}\n", command->usage().name, command->usage().summary);
  }
  return text +
         "\n'calotype COMMAND --help' gives its options; 'calotype --version' the version.\n";
}

Status dispatch(const std::vector<std::string>& words, Team& team, std::string& help_call) {
  const auto show = [&](const std::string& text) {
    if (team.leads()) print(text);
    return Status::success;
  };
  if (words.empty()) {
    if (team.leads()) std::fputs(overview().c_str(), stderr);
    return Status::wrong_call;
  }
  const std::string& name = words.front();
  if (name == "--help" || name == "-h" || name == "help") {
    return show(words.size() > 1 ? help_of(*make_command(words[1])) : overview());
  }
  if (name == "--version") return show(fmt::format("calotype {}\n", capabilities(false).version));

  const std::unique_ptr<Command> command = make_command(name);
  help_call = fmt::format("calotype {} --help", name);
  const Call call = parse_call(*command, {words.begin() + 1, words.end()});
  if (call.help) return show(help_of(*make_command(name)));
  if (auto* pipeline = dynamic_cast<PipelineCommand*>(command.get())) {
    return pipeline->run_in(team, call);
  }
  return team.leads() ? command->run(call) : Status::success;
}

Ending take_part(const std::vector<std::string>& words, Team& team) {
  std::string help_call = "calotype --help";
  try {
    return {dispatch(words, team, help_call)};
  } catch (const std::exception& failure) {
    const auto* error = dynamic_cast<const Error*>(&failure);
    if (error != nullptr && error->kind() == Error::Kind::invalid_option) {
      return {Status::wrong_call, fmt::format("{}\nSee '{}'.", error->what(), help_call)};
    }
    return {Status::failed_job, describe_failure()};
  }
}

}  // namespace

int run_program(const std::vector<std::string>& words, Team& team) {
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size is then an error like a full disk.
  const Ending ending = team.finish(take_part(words, team));
  // A launcher ends the job at the first bad status, perhaps before the leader has spoken.
  if (!team.leads()) return 0;
  if (!ending.complaint.empty()) tell(ending.complaint);
  return static_cast<int>(ending.status);
}

}  // namespace calotype::cli
