#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "calotype/option.hpp"

#include "host/cli/common/command.hpp"
#include "host/cli/common/steps.hpp"

namespace calotype::cli {

class Team;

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
  /// This process's part of a call that all members of the team make.
  Status run_in(Team& team, const Call& call);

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
  /// False if an item needs what the process has learnt from earlier ones, and cannot catch up.
  virtual bool items_can_be_shared() const { return true; }
  /// Whether the call's only item has parts that can be done apart, such as a cube's planes.
  virtual bool has_parts() const { return false; }
  /// All members do parts, and store them. The leader then takes the item through its steps.
  virtual void do_parts(Team& /*team*/, const Call& /*call*/, const Item& /*item*/) {}
  /// Where the results go without -o. Empty if -o is required.
  virtual std::string default_output(const Call& /*call*/) const { return {}; }
  std::filesystem::path output() const { return output_; }
  bool resumes() const { return resume_; }
  /// What the item's outputs remember of their inputs and options.
  std::string recipe_for(const Item& item);

 private:
  enum class Division { none, items, parts };

  std::string settings_text();
  Division agree_on_division(Team& team, const std::vector<Item>& work);

  std::string output_;
  bool resume_ = false;
};

}  // namespace calotype::cli
