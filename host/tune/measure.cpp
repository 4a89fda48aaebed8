#include "host/tune/measure.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <list>

#include "generators/schedule/process.hpp"
#include "host/common/same_bytes.hpp"
#include "host/tune/candidates.hpp"
#include "host/tune/statistics.hpp"
#include "host/tune/study_json.hpp"
#include "runtime/engine.hpp"
#include "runtime/fail.hpp"

namespace calotype::tune {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MatchResult, status, detail, comparisons)

namespace {

constexpr std::size_t least_rounds = 5;
constexpr std::size_t workloads_per_kernel = 3;

Context target_context(const Task& task) {
  if (task.profile != Profile::cuda) {
    setenv("CALOTYPE_CPU_PROFILE", std::string(name_of(task.profile)).c_str(), 1);
  }
  return Context(task.device);
}

std::string machine_of(const Context& context) {
  const Device& device = context.device();
  const Capabilities machine = capabilities(!device.location.is_host());
  return device.location.is_host() ? fmt::format("{}, {} threads", machine.cpu_name, device.threads)
                                   : machine.gpus.at(device.location.gpu).name;
}

Survey survey_here(const Task& task, const Context& context) {
  const Engine::Scope scope(context.engine());
  const Stopwatch watch;
  Survey survey;
  const std::size_t own = task.own_workloads > 0 ? task.own_workloads : task.workloads.size();
  for (std::size_t index = 0; index < task.workloads.size(); ++index) {
    const Workload& workload = task.workloads[index];
    const Run run = workload.prepare(context);
    run();
    context.engine().clock().start();
    run();
    const auto totals = context.engine().clock().stop();
    double all = 0;
    for (const auto& [kernel, total] : totals) all += total.seconds;
    for (const auto& [kernel, total] : totals) {
      if (index >= own && !survey.kernels.contains(kernel)) continue;
      Survey::Use& use = survey.kernels[kernel];
      if (index < own) use.share += total.seconds / all / own;
      if (use.workloads.size() < workloads_per_kernel) use.workloads.push_back(workload.name);
      use.variants.insert(total.variants.begin(), total.variants.end());
    }
  }
  survey.seconds = watch.seconds();
  return survey;
}

/// One workload under two sets of schedules. They share a context, and so threads and addresses.
class Duel {
 public:
  Duel(const Context& context, const std::list<LoadedCandidate>& candidates,
       const Workload& workload)
      : context_(context), candidates_(candidates) {
    for (const bool challenger : {false, true}) {
      swap_in(challenger);
      runs_[challenger] = workload.prepare(context);
    }
  }

  std::vector<Array> result(bool challenger) {
    swap_in(challenger);
    std::vector<Array> arrays = runs_[challenger]();
    for (Array& array : arrays) array = context_.copy_to_host(array);
    return arrays;
  }

  double seconds(bool challenger, const std::string& kernel) {
    swap_in(challenger);
    KernelClock& clock = context_.engine().clock();
    if (!kernel.empty()) clock.start();
    const Stopwatch watch;
    runs_[challenger]();
    return kernel.empty() ? watch.seconds() : clock.stop().at(kernel).seconds;
  }

 private:
  void swap_in(bool challenger) {
    for (const LoadedCandidate& candidate : candidates_) {
      context_.engine().substitute(candidate.kernel(), challenger ? &candidate.build() : nullptr);
    }
  }

  const Context& context_;
  const std::list<LoadedCandidate>& candidates_;
  std::array<Run, 2> runs_;
};

std::optional<std::string> find_disagreement(const Task& task, Duel& duel) {
  // The candidate goes first: after the shipped schedule, memory that it failed to write would
  // still hold the right values.
  const std::vector<Array> found = duel.result(true);
  const std::vector<Array> wanted = duel.result(false);
  if (!std::ranges::equal(found, duel.result(true), same_bytes)) return "two of its runs differ";
  if (std::ranges::equal(found, wanted, same_bytes)) return {};
  return task.disagreement ? task.disagreement(wanted, found) : "its result has other bytes";
}

Comparison time_in_turns(Duel& duel, const Match& match, const std::string& workload) {
  std::vector<double> shipped;
  std::vector<double> log_ratios;
  for (const Stopwatch watch;
       shipped.size() < least_rounds || watch.seconds() < match.seconds_each;) {
    std::array<double, 2> seconds{};
    const bool first =
        shipped.size() % 2 == 0;  // Neither always finds the caches as the other left them.
    for (const bool challenger : {first, !first})
      seconds[challenger] = duel.seconds(challenger, match.timed_kernel);
    shipped.push_back(seconds[0]);
    log_ratios.push_back(std::log(seconds[1] / seconds[0]));
    if (shipped.size() >= 2 && std::ranges::min(log_ratios) > std::log(match.hopeless)) break;
  }
  return {workload, median(shipped), std::exp(median(log_ratios)), error_of_median(log_ratios)};
}

MatchResult play_here(const Task& task, const Match& match) {
  std::list<LoadedCandidate> candidates;
  for (const Candidate& candidate : match.candidates) candidates.emplace_back(task, candidate);
  MatchResult result;
  for (const std::string& name : match.workloads) {
    const Context context = target_context(task);
    const Engine::Scope scope(context.engine());
    Duel duel(context, candidates, *std::ranges::find(task.workloads, name, &Workload::name));
    if (const auto disagreement = find_disagreement(task, duel)) {
      return {Status::wrong, fmt::format("on {}, {}", name, *disagreement), {}};
    }
    result.comparisons.push_back(time_in_turns(duel, match, name));
  }
  return result;
}

}  // namespace

Survey take_survey(const Task& task, bool on_target) {
  const ProcessResult child = run_in_child([&] {
    const Context context = on_target ? target_context(task) : Context();
    Survey survey = survey_here(task, context);
    if (on_target) survey.machine = machine_of(context);
    return line_of(survey);
  });
  if (!child.succeeded()) fail(Error::Kind::invalid_input, "{}", child.explanation());
  return nlohmann::json::parse(child.output);
}

MatchResult play(const Task& task, const Match& match, double limit_seconds) {
  const ProcessResult child =
      run_in_child([&] { return line_of(play_here(task, match)); }, limit_seconds);
  if (child.succeeded()) return nlohmann::json::parse(child.output);
  using enum ProcessResult::End;
  const Status status = child.end == timed_out   ? Status::hung
                        : child.end == signalled ? Status::crashed
                                                 : Status::failed;
  return {status, child.explanation(), {}};
}

}  // namespace calotype::tune
