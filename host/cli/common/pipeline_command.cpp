#include "host/cli/common/pipeline_command.hpp"

#include <algorithm>

#include "host/cli/common/batch.hpp"
#include "host/cli/common/batch_report.hpp"
#include "host/cli/common/items.hpp"
#include "host/cli/common/team.hpp"
#include "runtime/fail.hpp"
#include "runtime/stopwatch.hpp"

namespace calotype::cli {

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

  const BatchReport batch{work, results, watch.seconds()};
  if (call.json) {
    Json report = start_report(*this, context.device());
    if (team.is_launched()) report.add("ranks", team.size());
    batch.add_to(report.add("options", recorded));
    print(report.text() + '\n');
  } else if (!call.quiet) {
    batch.tell_summary();
  }
  const bool failed =
      std::ranges::count(results, ItemResult::State::failed, &ItemResult::state) > 0;
  return failed ? Status::failed_job : Status::success;
}

}  // namespace calotype::cli
