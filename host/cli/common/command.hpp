#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "calotype/context.hpp"

#include "host/cli/common/json.hpp"
#include "host/cli/common/parser.hpp"

namespace calotype::cli {

enum class Status { success = 0, failed_job = 1, wrong_call = 2 };

/// What every command is told: the common options, and the words that are not options.
struct Call {
  std::string device_name = "cpu";
  int threads = 0;
  std::string config;
  bool plot = false;
  bool quiet = false;
  bool json = false;
  bool help = false;
  std::vector<std::string> arguments;

  /// The first of `devices`.
  Device device() const;
  std::vector<Device> devices() const;
};

/// The texts of a command's help.
struct Usage {
  std::string_view name;
  std::string_view summary;
  std::string_view example;  ///< Whole lines that work as they stand.
  std::string_view synopsis;
  std::string_view details;
};

/// One word after `calotype`. An object serves one call: it holds that call's options.
class Command {
 public:
  virtual ~Command() = default;

  virtual Usage usage() const = 0;
  /// Declares the command's own options, bound to its members.
  virtual void declare(Parser& /*parser*/) {}
  /// Offered the words after "--". Unless it takes them, they are plain arguments.
  virtual bool take_inner_command(const std::vector<std::string>& /*words*/) { return false; }
  /// Whether --device may be a comma list.
  virtual bool takes_several_devices() const { return false; }
  virtual Status run(const Call& call) = 0;
};

/// Sets the command's options from the words after its name. Common options start from `call`.
Call parse_call(Command& command, const std::vector<std::string>& words, Call call = {});

/// The command's whole help, with the defaults if it has parsed nothing yet.
std::string help_of(Command& command);

/// The members that every --json report starts with.
Json start_report(const Command& command, const Device& device);

/// "NVIDIA H100", or "AMD EPYC (avx2)".
std::string describe_machine(const Device& device);

struct Seconds {
  double read = 0;
  double compute = 0;
  double write = 0;

  Json json() const;
};

/// Prints to standard output, and throws if that fails.
void print(std::string_view text);
/// Prints one line to standard error, after the program's name.
void tell(std::string_view message);
/// The message for the exception being handled.
std::string describe_failure();

}  // namespace calotype::cli
