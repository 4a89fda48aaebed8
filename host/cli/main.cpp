#include <fmt/core.h>

#include <csignal>
#include <cstdio>

#include "calotype/error.hpp"

#include "host/cli/commands.hpp"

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

Status dispatch(const std::vector<std::string>& words, std::string& help_call) {
  if (words.empty()) {
    std::fputs(overview().c_str(), stderr);
    return Status::wrong_call;
  }
  const std::string& name = words.front();
  if (name == "--help" || name == "-h" || name == "help") {
    print(words.size() > 1 ? help_of(*make_command(words[1])) : overview());
  } else if (name == "--version") {
    print(fmt::format("calotype {}\n", capabilities(false).version));
  } else {
    const std::unique_ptr<Command> command = make_command(name);
    help_call = fmt::format("calotype {} --help", name);
    const Call call = parse_call(*command, {words.begin() + 1, words.end()});
    if (!call.help) return command->run(call);
    print(help_of(*make_command(name)));
  }
  return Status::success;
}

Status run(const std::vector<std::string>& words) {
  std::string help_call = "calotype --help";
  try {
    return dispatch(words, help_call);
  } catch (const std::exception& failure) {
    const auto* error = dynamic_cast<const Error*>(&failure);
    if (error != nullptr && error->kind() == Error::Kind::invalid_option) {
      tell(fmt::format("{}\nSee '{}'.", error->what(), help_call));
      return Status::wrong_call;
    }
    tell(describe_failure());
    return Status::failed_job;
  }
}

}  // namespace
}  // namespace calotype::cli

// NOLINTNEXTLINE(bugprone-exception-escape): only if a message itself cannot be made.
int main(int count, char** words) {
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size is then an error like a full disk.
  return static_cast<int>(calotype::cli::run({words + 1, words + count}));
}
