#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "calotype/option.hpp"

#include "host/cli/common/command.hpp"
#include "host/cli/common/steps.hpp"

namespace calotype::cli {

/// An object of the options' names and values.
Json options_json(const std::vector<Option>& options);

/// A command that reads, computes and writes. It says what its items are and how one is done, and
/// gets -o, --resume, batches, the report and `bench -- COMMAND` from here.
class PipelineCommand : public Command {
 public:
  /// The options that shape the result, bound to the command's members. The report records them.
  virtual std::vector<Option> options() = 0;
  /// Checks the call, and lists the work. It reads no input, and comes before `plan`.
  virtual std::vector<Item> items(const Call& call) = 0;
  /// Each call gives an independent plan, which must not outlive the command.
  virtual Read plan(const Context& context) const = 0;

  void declare(Parser& parser) final;
  Status run(const Call& call) final;

 protected:
  /// Options that name further inputs or choose outputs, and so show in the items.
  virtual void declare_files(Parser& /*parser*/) {}
  /// For --resume, where one file could be given for several purposes: a text that tells them
  /// apart.
  virtual std::string input_roles() const { return {}; }
  /// For a series, whose items depend on each other: the work and the plan of a real run. `items`
  /// and `plan` then give only what `bench` and `tune` repeat.
  virtual std::vector<Item> items_to_write(const Call& call) { return items(call); }
  virtual Read plan_to_write(const Context& context, const Call& /*call*/) { return plan(context); }
  /// Where the results go without -o. Empty if -o is required.
  virtual std::string default_output(const Call& /*call*/) const { return {}; }
  std::filesystem::path output() const { return output_; }

 private:
  std::string output_;
  bool resume_ = false;
};

}  // namespace calotype::cli
