#include "host/cli/common/pipeline_command.hpp"

#include <algorithm>
#include <array>

#include "host/cli/common/batch.hpp"
#include "host/cli/common/items.hpp"
#include "host/cli/common/reports.hpp"
#include "host/cli/common/team.hpp"
#include "runtime/fail.hpp"
#include "runtime/stopwatch.hpp"

namespace calotype::cli {
namespace {

using State = ItemResult::State;

Json item_json(const Item& item, const ItemResult& result) {
  constexpr std::array state_names{"done", "skipped", "failed"};
  Json object = Json::object();
  object.add("input", item.name()).add("status", state_names.at(static_cast<int>(result.state)));
  if (result.state == State::failed) return object.add("error", result.error);
  Json outputs = Json::array();
  for (const std::filesystem::path& output : item.outputs) outputs.push(output.string());
  object.add("outputs", outputs);
  if (result.state == State::skipped) return object;
  const Report& report = result.report;
  object.add("counts", json_of(report.counts));
  for (const auto& [name, value] : report.figures) object.add(name, value);
  for (const auto& [name, value] : report.words) object.add(name, value);
  if (!report.warnings.empty()) {
    Json warnings = Json::array();
    for (const std::string& warning : report.warnings) warnings.push(warning);
    object.add("warnings", warnings);
  }
  return object.add("seconds", result.seconds.json()).add("stages", json_of(report.seconds));
}

struct Totals {
  Report report;
  Seconds seconds;
};

Totals add_up(const std::vector<ItemResult>& results) {
  Totals totals;
  for (const ItemResult& result : results) {
    totals.seconds.read += result.seconds.read;
    totals.seconds.compute += result.seconds.compute;
    totals.seconds.write += result.seconds.write;
    add_counts(totals.report, result.report);
  }
  return totals;
}

/// "3 done, 1 failed in 0.12 s: 70210 edgels"
std::string summary(const std::vector<ItemResult>& results, const Totals& totals, double seconds) {
  const auto number = [&](State state) {
    return std::ranges::count(results, state, &ItemResult::state);
  };
  std::string line = fmt::format("{} done", number(State::done));
  if (number(State::skipped) > 0) line += fmt::format(", {} skipped", number(State::skipped));
  if (number(State::failed) > 0) line += fmt::format(", {} failed", number(State::failed));
  line += fmt::format(" in {:.3f} s", seconds);
  for (const char* separator = ":"; const auto& [name, value] : totals.report.counts) {
    line += fmt::format("{} {} {}", std::exchange(separator, ","), value, name);
  }
  return line;
}

/// "convolved template, flux ratio 0.7991"
std::string findings(const Report& report) {
  std::string line;
  const auto add = [&](std::string name, const std::string& value) {
    std::ranges::replace(name, '_', ' ');
    line += fmt::format("{}{} {}", line.empty() ? "" : ", ", name, value);
  };
  for (const auto& [name, value] : report.words) add(std::string(name), value);
  for (const auto& [name, value] : report.figures)
    add(std::string(name), fmt::format("{:.4g}", value));
  return line;
}

}  // namespace

Json options_json(const std::vector<Option>& options) {
  Json object = Json::object();
  for (const Option& option : options) {
    const Option::Value held = option.text().empty() ? Option::Value() : option.value();
    object.add(option.name(), std::visit([](auto value) { return Json(value); }, held));
  }
  return object;
}

void PipelineCommand::declare(Parser& parser) {
  parser.section("Files");
  parser.add_text("output,o", "PATH", output_,
                  default_output({}).empty() ? "where the results go (required)"
                                             : "where the results go, if not beside the inputs");
  declare_files(parser);
  parser.add({"resume", resume_, "skip what is done already, from the same inputs and options"});
  parser.section("Options");
  parser.add(options());
}

std::string PipelineCommand::settings_text() {
  return options_json(options()).text() + input_roles();
}

std::string PipelineCommand::recipe_for(const Item& item) {
  return recipe_of(item, settings_text());
}

PipelineCommand::Division PipelineCommand::agree_on_division(Team& team,
                                                             const std::vector<Item>& work) {
  std::string names = settings_text();
  for (const Item& item : work) names += item.name() + '\n';
  const std::vector<std::string> digests =
      team.exchange(std::to_string(std::hash<std::string>{}(names)));
  for (std::size_t rank = 1; rank < digests.size(); ++rank) {
    if (digests[rank] == digests.front()) continue;
    fail(Error::Kind::io,
         "rank {} finds other inputs or options than rank 0; all ranks must see the same files",
         rank);
  }
  if (work.size() != 1) return items_can_be_shared() ? Division::items : Division::none;

  // Stored parts are written twice, which pays only if they are shared or may be resumed.
  const bool in_parts = team.leads() && (team.is_launched() || resume_) &&
                        !(resume_ && is_done(work.front(), recipe_for(work.front()))) &&
                        has_parts();
  return team.exchange(in_parts ? "parts" : "").front().empty() ? Division::none : Division::parts;
}

Status PipelineCommand::run(const Call& call) {
  Team alone;
  return run_in(alone, call);
}

Status PipelineCommand::run_in(Team& team, const Call& call) {
  const Stopwatch watch;
  if (output_.empty()) output_ = default_output(call);
  if (output_.empty()) fail(Error::Kind::invalid_option, "say where the results go, with -o");
  const std::vector<Item> work = items_to_write(call);
  if (team.leads()) check_outputs(work);

  const Division division = agree_on_division(team, work);
  const Stopwatch parts_watch;
  if (division == Division::parts) do_parts(team, team.share_of(call), work.front());
  const double parts_seconds = parts_watch.seconds();
  const bool shared = division == Division::items;
  if (!shared && !team.leads()) return Status::success;

  const Call own = shared ? team.share_of(call) : call;
  const Context context(own.device());
  const Json recorded = options_json(options());
  const BatchSettings settings{.threads = context.device().threads,
                               .options = settings_text(),
                               .resume = resume_,
                               .show_progress = !call.quiet,
                               .team = shared ? &team : nullptr};
  std::vector<ItemResult> results = run_batch(work, plan_to_write(context, own), settings);
  if (!team.leads()) return Status::success;
  if (division == Division::parts) results.front().seconds.compute += parts_seconds;

  const Totals totals = add_up(results);
  const double elapsed = watch.seconds();
  if (call.json) {
    Json list = Json::array();
    for (std::size_t index = 0; index < work.size(); ++index) {
      list.push(item_json(work[index], results[index]));
    }
    Json report = start_report(*this, context.device());
    if (team.is_launched()) report.add("ranks", team.size());
    report.add("options", recorded)
        .add("counts", json_of(totals.report.counts))
        .add("seconds", totals.seconds.json().add("elapsed", elapsed))
        .add("items", list);
    print(report.text() + '\n');
  } else if (!call.quiet) {
    for (std::size_t index = 0; index < work.size(); ++index) {
      const std::string line = findings(results[index].report);
      if (!line.empty()) tell(fmt::format("{}: {}", work[index].name(), line));
    }
    tell(summary(results, totals, elapsed));
  }
  const bool failed = std::ranges::count(results, State::failed, &ItemResult::state) > 0;
  return failed ? Status::failed_job : Status::success;
}

}  // namespace calotype::cli
