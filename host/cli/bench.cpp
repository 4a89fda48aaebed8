#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "host/cli/commands.hpp"
#include "host/cli/common/scoreboard.hpp"
#include "host/io/text_input.hpp"
#include "runtime/engine.hpp"
#include "runtime/fail.hpp"

namespace calotype::cli {
namespace {

using PeerTimes = std::map<std::string, double>;

PeerTimes parse_peer_times(const std::vector<std::string>& pairs) {
  PeerTimes times;
  for (const std::string& pair : pairs) {
    io::Words words(pair, "=");
    const std::string name(words.next());
    const std::optional<double> milliseconds = parse_number<double>(words.next());
    if (!milliseconds || !(*milliseconds > 0) || !words.done()) {
      fail(Error::Kind::invalid_option, "--peer must be WORKLOAD=MS, as in 1080p=2957, not '{}'",
           pair);
    }
    times[name] = *milliseconds;
  }
  return times;
}

/// From runs of their own, since the clock slows the work down.
std::map<std::string, double> time_kernels(const Context& context, const Compute& compute,
                                           int runs) {
  const Engine::Scope scope(context.engine());
  KernelClock& clock = context.engine().clock();
  clock.start();
  for (int run = 0; run < runs; ++run) compute({});
  std::map<std::string, double> seconds;
  for (const auto& [kernel, total] : clock.stop()) seconds[kernel] = total.seconds / runs;
  return seconds;
}

std::vector<std::string> notes_on_peers(const Device& device) {
  if (!device.location.is_host()) return {"The peers' times and the limits are for one H100."};
  std::vector<std::string> notes{
      "The peers' times are from Zen 5 threads with AVX-512, unless --peer gives one from here."};
  const Machine machine = Machine::here();
  if (machine.is_zen3) notes.emplace_back("This is a Zen 3, so those times are multiplied by 1.3.");
  if (!machine.has_avx512) {
    notes.emplace_back("Without AVX-512, half the ratio counts against peers without vector code.");
  }
  return notes;
}

class BenchCommand final : public Command {
 public:
  Usage usage() const override {
    return {
        .name = "bench",
        .summary = "Measure speed and accuracy against the targets, or time your own call",
        .example = "calotype bench edges\ncalotype bench -- edges photo.png --sigma 1.5",
        .synopsis =
            "calotype bench [PIPELINE...] [OPTIONS]\n"
            "       calotype bench [OPTIONS] -- COMMAND ARGS...",
        .details =
            "A time is the median of warm runs of the compute step; nothing is written. CPU\n"
            "workloads run on as many threads as their peer did, unless --threads says otherwise.\n"
            "Real inputs come from the folder CALOTYPE_TEST_DATA; else synthetic ones stand in."};
  }

  void declare(Parser& parser) override {
    parser.add_list("workload", "NAME", wanted_, "run only these rows");
    parser.add_list("peer", "WORKLOAD=MS", peer_pairs_, "the peer's time on this machine");
    parser.add(
        {"kernels", kernels_, "add the time in each kernel; on the CPU, summed over threads"});
    parser.add({"seconds", budget_, {0, 3600}, "how long to repeat each workload"});
  }

  bool take_inner_command(const std::vector<std::string>& words) override {
    inner_words_ = words;
    return true;
  }

  Status run(const Call& outer) override {
    if (inner_words_) {
      run_inner_command(outer);
    } else {
      run_tables(outer);
    }
    return Status::success;
  }

 private:
  void run_inner_command(const Call& outer) {
    if (!outer.arguments.empty() || !wanted_.empty() || !peer_pairs_.empty()) {
      fail(Error::Kind::invalid_option, "give either named workloads or a command after '--'");
    }
    const InnerCommand inner(*inner_words_, outer);
    const Workload workload = workload_of(inner.command, inner.command->items(inner.call));
    record(time(workload.name, workload, inner.call.device()), inner.call);
    finish(inner.call, {});
  }

  void run_tables(const Call& call) {
    const Device device = call.device();
    const PeerTimes peer_times = parse_peer_times(peer_pairs_);
    std::vector<std::pair<std::string, Benchmark>> tables;
    std::set<std::string> names;
    for (const Pipeline& pipeline : pipelines(call.arguments)) {
      Benchmark& table = tables.emplace_back(pipeline.name, pipeline.benchmark()).second;
      std::erase_if(table.timed,
                    [&](const TimedRow& row) { return !includes(row.workload.devices, device); });
      std::erase_if(table.measured,
                    [&](const MeasuredRow& row) { return !includes(row.devices, device); });
      for (const TimedRow& row : table.timed) names.insert(row.workload.name);
      for (const MeasuredRow& row : table.measured) names.insert(row.name);
    }
    for (const auto& [name, milliseconds] : peer_times) require_known("peer", name, names);
    for (const std::string& name : wanted_) require_known("workload", name, names);

    Context{device}.synchronize();  // A missing GPU is reported before any output.
    if (!call.json) print(describe_machine(device) + "\n\n" + table_heading());
    std::vector<std::string> notes = notes_on_peers(device);
    for (const auto& [pipeline, table] : tables) {
      for (const TimedRow& row : table.timed) {
        if (is_wanted(row.workload.name)) record(judge(pipeline, row, device, peer_times), call);
      }
      for (const MeasuredRow& row : table.measured) {
        if (is_wanted(row.name)) record(measure(pipeline, row, device), call);
      }
      notes.insert(notes.end(), table.notes.begin(), table.notes.end());
    }
    finish(call, notes);
  }

  static void require_known(std::string_view option, const std::string& name,
                            const std::set<std::string>& names) {
    if (names.contains(name)) return;
    fail(Error::Kind::invalid_option, "--{}: this device has no workload '{}'; choose from {}",
         option, name, fmt::join(names, ", "));
  }

  bool is_wanted(const std::string& name) const {
    return wanted_.empty() || std::ranges::count(wanted_, name) > 0;
  }

  Score time(const std::string& pipeline, const Workload& workload, const Device& device) {
    const Context context(device);
    const Stopwatch watch;
    const Compute compute = workload.prepare(context);
    seconds_.read += watch.seconds();
    Timing timing = time_warm_runs(compute, budget_);
    timing.median_seconds /= workload.runs_per_call;
    timing.least_seconds /= workload.runs_per_call;
    seconds_.compute += timing.median_seconds;
    Score score{
        pipeline, workload.name, 1e3 * timing.median_seconds, "ms", context.device().threads,
        timing};
    if (kernels_) score.kernel_seconds = time_kernels(context, compute, std::min(timing.runs, 20));
    for (auto& kernel : score.kernel_seconds) kernel.second /= workload.runs_per_call;
    return score;
  }

  Score judge(const std::string& pipeline, const TimedRow& row, Device device,
              const PeerTimes& peer_times) {
    const auto given = peer_times.find(row.workload.name);
    const auto peer_ms = given != peer_times.end() ? std::optional(given->second) : std::nullopt;
    const auto* speedups = std::get_if<Speedups>(&row.target);
    // A row about one thread stays so, whatever --threads says.
    if (speedups != nullptr && (device.threads == 0 || speedups->peer_threads == 1)) {
      device.threads = std::min(speedups->peer_threads, available_threads());
    }
    Score score = time(pipeline, row.workload, device);
    score.peer = row.peer;
    if (speedups != nullptr) {
      score.limits = limits_on(Machine::here(), *speedups, peer_ms);
      score.comparable = peer_ms || score.threads == speedups->peer_threads;
    } else {
      score.limits = std::get<Limits>(row.target);
      score.limits->peer = peer_ms.value_or(score.limits->peer);
    }
    return score;
  }

  static Score measure(const std::string& pipeline, const MeasuredRow& row, const Device& device) {
    const Context context(device);
    return {.pipeline = pipeline,
            .name = row.name,
            .figure = row.measure(context),
            .unit = row.unit,
            .threads = context.device().threads,
            .peer = row.peer,
            .limits = row.target};
  }

  void record(const Score& score, const Call& call) {
    scores_.push(json_of(score));
    if (!call.json) print(table_lines(score));
  }

  void finish(const Call& call, const std::vector<std::string>& notes) const {
    if (call.json) {
      const Device device = call.device();
      Json report = start_report(*this, device);
      report.add("machine", describe_machine(device))
          .add("seconds", seconds_.json())
          .add("workloads", scores_)
          .add("notes", Json::array(notes));
      print(report.text() + '\n');
    } else if (!notes.empty()) {
      print(fmt::format("\n{}\n", fmt::join(notes, "\n")));
    }
  }

  std::vector<std::string> wanted_;
  std::vector<std::string> peer_pairs_;
  bool kernels_ = false;
  double budget_ = 0.5;
  std::optional<std::vector<std::string>> inner_words_;

  Seconds seconds_;
  Json scores_ = Json::array();
};

}  // namespace

std::unique_ptr<Command> make_bench_command() { return std::make_unique<BenchCommand>(); }

}  // namespace calotype::cli
