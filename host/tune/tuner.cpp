#include "host/tune/tuner.hpp"

#include <algorithm>
#include <limits>

#include "host/tune/candidates.hpp"
#include "host/tune/statistics.hpp"
#include "runtime/fail.hpp"
#include "runtime/thread_pool.hpp"

namespace calotype::tune {
namespace {

/// Of the budget; the rest is for confirming the winners.
constexpr double exploring_part = 0.8;
/// Of the budget; the autoschedulers get their turn after this, since they may think for minutes.
constexpr double part_before_baselines = 0.6;
/// A candidate this much slower than the best so far is dropped after two rounds.
constexpr double hopeless_factor = 1.3;
constexpr double build_limit_seconds = 240;
constexpr std::size_t most_finalists = 3;
constexpr int confirming_processes = 3;

/// What must stay the same for earlier measurements to hold.
std::map<std::string, std::string> identity_of(const Task& task) {
  std::string builds;
  for (const Kernel* kernel : task.kernels) {
    shipped_schedule(*kernel, task.profile);  // Throws for a profile that this build lacks.
    const KernelBuild& build = *kernel->builds[static_cast<int>(task.profile)];
    builds += fmt::format("{} {} {}\n", kernel->name, build.generator_hash, build.knob_space);
  }
  return {{"subject", task.subject},
          {"profile", std::string(name_of(task.profile))},
          {"thread count", task.device.threads > 0 ? std::to_string(task.device.threads) : "all"},
          {"build or choice of kernels", fmt::format("{:016x}", std::hash<std::string>{}(builds))}};
}

/// The quicker one first.
std::vector<std::string> autoschedulers_for(Profile profile) {
  if (profile == Profile::cuda) return {"Li2018", "Anderson2021"};
  return {"Mullapudi2016", "Adams2019"};
}

/// The kernel that has had the least for its share of the time, and that is still `open`.
template <class Spent>
std::vector<std::string>::iterator neediest(std::vector<std::string>& open, const Survey& survey,
                                            const Spent& spent) {
  return std::ranges::min_element(open, {}, [&](const std::string& kernel) {
    return spent(kernel) / (survey.kernels.at(kernel).share + 1e-6);
  });
}

}  // namespace

Tuner::Tuner(Task task) : task_(std::move(task)), study_(task_.folder, identity_of(task_)) {}

void Tuner::build_bundle(int count) {
  if (!study_.survey()) record_survey(take_survey(task_, false));
  build(missing_baselines());
  std::vector<std::string> open = tunable_kernels();
  std::erase_if(open, [this](const std::string& kernel) { return !is_generated(kernel); });
  std::map<std::string, int> built;
  for (int total = 0; total < count && !open.empty();) {
    bundle_part_ = static_cast<double>(total) / count;
    const auto kernel =
        neediest(open, *study_.survey(), [&](const auto& name) { return built[name]; });
    const std::vector<Candidate> batch =
        propose(*kernel, std::min(available_threads(), count - total));
    if (batch.empty()) open.erase(kernel);
    build(batch);
    for (const Candidate& candidate : batch) {
      if (study_.find_trial(candidate)->status != Status::built) continue;
      ++built[candidate.kernel];
      ++total;
    }
  }
}

void Tuner::search() {
  survey_target();
  explore(part_before_baselines, true);
  for (const Candidate& baseline : missing_baselines()) {
    const double seconds_left = exploring_part * task_.budget_seconds - watch_.seconds();
    if (seconds_left <= 0) break;
    build({baseline}, seconds_left);
    if (const auto built = next_built(baseline.kernel)) measure(*built);
  }
  explore(exploring_part, true);
  conclude();
}

void Tuner::measure_bundle() {
  survey_target();
  explore(exploring_part, false);
  conclude();
}

void Tuner::explore(double until_part, bool can_build) {
  std::vector<std::string> open = tunable_kernels();
  const auto spent = [this](const std::string& kernel) {
    double seconds = 0;
    for (const Trial& trial : study_.trials_of(kernel)) {
      const bool searched = trial.status != Status::built && trial.candidate.autoscheduler.empty();
      if (searched) seconds += trial.cost_seconds;
    }
    return seconds;
  };
  while (!open.empty() && watch_.seconds() < until_part * task_.budget_seconds) {
    const auto kernel = neediest(open, *study_.survey(), spent);
    if (!next_built(*kernel)) {
      // Builds run side by side, and never while something is timed.
      const int count = !is_generated(*kernel) ? 1
                        : can_build            ? std::min(available_threads(), 8)
                                               : 0;
      const std::vector<Candidate> batch = propose(*kernel, count);
      build(batch);
      if (batch.empty()) {
        open.erase(kernel);
        continue;
      }
    }
    if (const std::optional<Candidate> candidate = next_built(*kernel)) measure(*candidate);
  }
}

void Tuner::record_survey(const Survey& survey) {
  const auto is_used = [&](const Kernel* kernel) {
    return survey.kernels.contains(std::string(kernel->name));
  };
  if (std::ranges::none_of(task_.kernels, is_used)) {
    fail(Error::Kind::invalid_option, "'{}' uses none of the kernels to be tuned", task_.subject);
  }
  study_.record(survey);
}

void Tuner::survey_target() {
  const Survey survey = take_survey(task_, true);
  const std::string earlier = study_.survey() ? study_.survey()->machine : "";
  if (earlier.empty()) return record_survey(survey);
  if (earlier == survey.machine) return;
  fail(Error::Kind::invalid_option, "{} was measured on {}, but this is {}: use a new folder",
       task_.folder.string(), earlier, survey.machine);
}

void Tuner::confirm(const std::string& kernel) {
  std::vector<Trial> finalists = ranking(kernel);
  finalists.resize(std::min(finalists.size(), most_finalists));
  for (const Trial& trial : finalists) {
    const Confirmation* winner = study_.winner_of(kernel);
    const double to_beat = winner != nullptr ? winner->comparisons.front().ratio : 1;
    if (trial.comparison.ratio > 0.99 * to_beat) break;
    if (study_.find_confirmation(trial.candidate) != nullptr) continue;

    std::vector<std::vector<Comparison>> processes;
    MatchResult result;
    while (result.status == Status::measured && processes.size() < confirming_processes) {
      result =
          play({{trial.candidate}, use_of(kernel).workloads, is_generated(kernel) ? kernel : ""});
      processes.push_back(result.comparisons);
    }
    if (result.status != Status::measured) {
      study_.record(Trial{trial.candidate, result.status, result.detail, {}, trial.cost_seconds});
      return confirm(kernel);  // It has left the ranking, which makes room for another.
    }
    Confirmation verdict = judge(trial.candidate, processes);
    if (verdict.accepted && is_generated(kernel)) {
      judge_whole_runs(verdict,
                       play({{trial.candidate}, use_of(kernel).workloads, ""}).comparisons);
    }
    study_.record(verdict);
    report_progress(verdict.accepted
                        ? fmt::format("{}: confirmed, {:.2f} times as fast", kernel,
                                      1 / verdict.comparisons.front().ratio)
                        : fmt::format("{}: a finalist is refused: {}", kernel, verdict.reason));
  }
}

void Tuner::conclude() {
  Match match;
  for (const std::string& kernel : tunable_kernels()) {
    confirm(kernel);
    if (const Confirmation* winner = study_.winner_of(kernel))
      match.candidates.push_back(winner->candidate);
  }
  if (match.candidates == study_.summary().winners) return;
  for (const Workload& workload : task_.workloads) match.workloads.push_back(workload.name);
  const MatchResult result = play(match);
  if (result.status != Status::measured) {
    fail(Error::Kind::internal, "the winners fail together: {}", result.detail);
  }
  study_.record(Summary{match.candidates, result.comparisons});
}

std::vector<std::string> Tuner::tunable_kernels() const {
  std::vector<std::string> names;
  for (const Kernel* kernel : task_.kernels) {
    const bool used = study_.survey()->kernels.contains(std::string(kernel->name));
    if (used && !shipped_schedule(*kernel, task_.profile).knobs().empty())
      names.emplace_back(kernel->name);
  }
  return names;
}

const Survey::Use& Tuner::use_of(const std::string& kernel) const {
  return study_.survey()->kernels.at(kernel);
}

bool Tuner::is_generated(const std::string& kernel) const {
  return tune::is_generated(kernel_named(task_, kernel), task_.profile);
}

Search Tuner::model_of(const std::string& kernel) const {
  const Schedule start =
      shipped_schedule(kernel_named(task_, kernel), task_.start.value_or(task_.profile));
  Search model(start.knobs(), start.settings());
  if (!task_.start) model.learn(start.settings(), 1);
  for (const Trial& trial : study_.trials_of(kernel)) {
    if (!trial.candidate.autoscheduler.empty()) continue;
    if (trial.status == Status::built || trial.status == Status::invalid) {
      model.set_aside(trial.candidate.settings);
    } else {
      const bool right = trial.status == Status::measured;
      model.learn(trial.candidate.settings,
                  right ? trial.comparison.ratio : std::numeric_limits<double>::infinity());
    }
  }
  return model;
}

std::vector<Candidate> Tuner::missing_baselines() const {
  std::vector<Candidate> baselines;
  for (const std::string& name : autoschedulers_for(task_.profile)) {
    for (const std::string& kernel : tunable_kernels()) {
      const Candidate baseline{
          kernel, shipped_schedule(kernel_named(task_, kernel), task_.profile).settings(), name};
      if (task_.baselines && is_generated(kernel) && study_.find_trial(baseline) == nullptr)
        baselines.push_back(baseline);
    }
  }
  return baselines;
}

std::vector<Candidate> Tuner::propose(const std::string& kernel, int count) const {
  std::vector<Candidate> batch;
  for (Search model = model_of(kernel); std::ssize(batch) < count;) {
    const std::optional<Settings> settings = model.propose();
    if (!settings) break;
    model.set_aside(*settings);
    batch.push_back({kernel, *settings});
  }
  return batch;
}

std::optional<Candidate> Tuner::next_built(const std::string& kernel) const {
  std::vector<Settings> pool;
  for (const Trial& trial : study_.trials_of(kernel)) {
    if (trial.status != Status::built) continue;
    if (!trial.candidate.autoscheduler.empty()) return trial.candidate;
    pool.push_back(trial.candidate.settings);
  }
  if (pool.empty()) return {};
  return Candidate{kernel, pool[pool.size() == 1 ? 0 : model_of(kernel).choose(pool)]};
}

std::vector<Trial> Tuner::ranking(const std::string& kernel) const {
  std::vector<Trial> trials = study_.trials_of(kernel);
  std::erase_if(trials, [](const Trial& trial) {
    return trial.status != Status::measured || !trial.candidate.autoscheduler.empty();
  });
  std::ranges::sort(trials, {}, [](const Trial& trial) { return trial.comparison.ratio; });
  return trials;
}

std::set<std::string> Tuner::variants_to_build(const std::string& name) const {
  std::set<std::string> variants = use_of(name).variants;
  if (task_.profile != Profile::cuda) return variants;
  // The CPU may have stood in for the survey, and a GPU may take a refinement of its variant.
  const Kernel& kernel = **std::ranges::find(task_.kernels, name, &Kernel::name);
  for (const KernelVariant& variant : kernel.builds[static_cast<int>(Profile::cuda)]->variants) {
    const std::string own(variant.name);
    if (use_of(name).variants.contains(own.substr(0, own.rfind('_')))) variants.insert(own);
  }
  return variants;
}

void Tuner::build(const std::vector<Candidate>& candidates, double seconds_left) {
  std::vector<Trial> trials(candidates.size());
  // The pool's threads end here, before the next fork.
  ThreadPool(available_threads())
      .parallel_for(std::ssize(candidates), [&](std::int64_t index, int) {
        const Candidate& candidate = candidates[index];
        trials[index] = is_generated(candidate.kernel)
                            ? build_candidate(task_, candidate, variants_to_build(candidate.kernel),
                                              std::min(seconds_left, build_limit_seconds))
                            : Trial{candidate};
      });
  report_progress();  // First: Ctrl-C also ends the generators, which is no fault of the
                      // candidates.
  for (const Trial& trial : trials) {
    // One that the budget cut short is tried again by the next call.
    if (trial.status == Status::built || trial.cost_seconds < seconds_left) study_.record(trial);
  }
}

void Tuner::measure(const Candidate& candidate) {
  const std::string& kernel = candidate.kernel;
  const std::vector<Trial> before = ranking(kernel);
  const double best = before.empty() ? 1 : std::min(before.front().comparison.ratio, 1.0);
  const Stopwatch watch;
  // A hand-written kernel's knobs may size the work of others, so the whole run is what counts.
  const MatchResult result = play({.candidates = {candidate},
                                   .workloads = {use_of(kernel).workloads.front()},
                                   .timed_kernel = is_generated(kernel) ? kernel : "",
                                   .hopeless = hopeless_factor * best});
  Trial trial{candidate,
              result.status,
              result.detail,
              {},
              study_.find_trial(candidate)->cost_seconds + watch.seconds()};
  if (result.status == Status::measured) trial.comparison = result.comparisons.front();
  study_.record(trial);
  if (result.status != Status::measured || trial.comparison.ratio >= 1)
    remove_candidate(task_, candidate);
  if (result.status != Status::measured) {
    report_progress(
        fmt::format("{}: {}: {}", candidate.id(), name_of(result.status), result.detail));
  } else if (candidate.autoscheduler.empty() && trial.comparison.ratio < 0.99 * best) {
    report_progress(
        fmt::format("{}: {:.2f} times as fast so far", kernel, 1 / trial.comparison.ratio));
  }
}

MatchResult Tuner::play(const Match& match) {
  MatchResult result =
      tune::play(task_, match, task_.patience_seconds + 10 * study_.survey()->seconds);
  report_progress();
  return result;
}

void Tuner::report_progress(const std::string& news) {
  const double part = bundle_part_.value_or(std::min(watch_.seconds() / task_.budget_seconds, 1.0));
  if (task_.progress && !task_.progress(part, news)) {
    fail(Error::Kind::cancelled, "stopped; the same call resumes from {}", task_.folder.string());
  }
}

}  // namespace calotype::tune
