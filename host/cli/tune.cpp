#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "host/cli/commands.hpp"
#include "host/cli/common/interruption.hpp"
#include "host/cli/common/progress_bar.hpp"
#include "host/cli/common/tuning_output.hpp"
#include "host/tune/results.hpp"
#include "host/tune/tuner.hpp"
#include "runtime/fail.hpp"

namespace calotype::cli {
namespace {

namespace fs = std::filesystem;

enum class Step { all, build, measure, choose };
enum class Start { shipped, generic };
enum class CpuProfile { native, generic, avx2, avx512 };

constexpr const char* this_program = "/proc/self/exe";

tune::Workload for_tuner(const Workload& workload) {
  return {workload.name, [prepare = workload.prepare](const Context& context) -> tune::Run {
            return [compute = prepare(context)] { return compute({}).arrays; };
          }};
}

const Pipeline& owner_of(const Command& command, const std::vector<Pipeline>& all) {
  return *std::ranges::find_if(all, [&](const Pipeline& pipeline) {
    return std::ranges::any_of(pipeline.commands, [&](MakeCommand make) {
      return make()->usage().name == command.usage().name;
    });
  });
}

class TuneCommand final : public Command {
 public:
  Usage usage() const override {
    return {
        .name = "tune",
        .summary = "Search for the fastest schedules on this machine",
        .example =
            "calotype tune edges --budget 300 -o tuned\n"
            "calotype tune -o tuned -- edges photo.png --sigma 1.5",
        .synopsis =
            "calotype tune PIPELINE -o DIR [OPTIONS]\n"
            "       calotype tune -o DIR [OPTIONS] -- COMMAND ARGS...\n"
            "       calotype tune --list [PIPELINE...]",
        .details =
            "DIR gets schedule files and a report; rebuild with -DCALOTYPE_SCHEDULES=DIR to use "
            "them.\n"
            "The same call resumes. For a machine without a compiler, make the call three times:\n"
            "with --step build here, with --step measure there (copy DIR, and run DIR/calotype),\n"
            "and with --step choose here again, once DIR/study.jsonl is back."};
  }

  void declare(Parser& parser) override {
    parser.add_text("output,o", "DIR", output_, "for the cache, the schedule files and the report");
    parser.add({"list", list_, "print the kernels and their knobs"});
    parser.add({"budget", task_.budget_seconds, {0, 1e6}, "seconds to search for in this call"});
    parser.add_list("kernel", "NAME", wanted_, "tune only these");
    parser.add({"profile",
                cpu_profile_,
                {"native", "generic", "avx2", "avx512"},
                "the CPU profile to tune"});
    parser.add({"step", step_, {"all", "build", "measure", "choose"}, "one of the three steps"});
    parser.add(
        {"candidates", bundle_size_, {1, 100000}, "how many --step build adds to the bundle"});
    parser.add({"from", start_, {"shipped", "generic"}, "the schedules that the search starts at"});
    parser.add({"baselines", task_.baselines, "time Halide's autoschedulers too"});
    parser.add({"patience",
                task_.patience_seconds,
                {0, 1e6},
                "seconds before a trial counts as hung, beyond ten times the usual"});
    parser.add_text("generators", "DIR", generators_,
                    "the generator programs; by default those of this program's build tree");
  }

  bool take_inner_command(const std::vector<std::string>& words) override {
    inner_words_ = words;
    return true;
  }

  Status run(const Call& outer) override {
    if (list_) {
      list(outer);
      return Status::success;
    }
    const Call call = describe_task(outer);
    const Interruption interruption;
    ProgressBar bar(1, !call.quiet);
    task_.progress = [&](double part, const std::string& news) {
      if (!news.empty() && !call.quiet) bar.interject(news);
      bar.show_part(part);
      return !Interruption::requested();
    };
    const Stopwatch watch;
    tune::Tuner tuner(task_);
    if (step_ == Step::all) tuner.search();
    if (step_ == Step::measure) tuner.measure_bundle();
    if (step_ == Step::build) tuner.build_bundle(bundle_size_);
    Seconds seconds{.compute = watch.seconds()};
    Json report = start_report(*this, task_.device);
    report.add("profile", name_of(task_.profile));
    const std::string advice =
        step_ == Step::build ? finish_bundle() : write_results(tuner.study(), call, report);
    seconds.write = watch.seconds() - seconds.compute;
    if (call.json) print(report.add("seconds", seconds.json()).text() + '\n');
    if (!call.quiet) bar.interject(advice);
    return Status::success;
  }

 private:
  Profile profile_for(const Device& device) const {
    if (device.location.is_host()) {
      return cpu_profile_ == CpuProfile::native
                 ? chosen_cpu_profile()
                 : static_cast<Profile>(static_cast<int>(cpu_profile_) - 1);
    }
    if (cpu_profile_ != CpuProfile::native || start_ == Start::generic) {
      fail(Error::Kind::invalid_option, "--profile and --from are for the CPU, not for cuda");
    }
    return Profile::cuda;
  }

  std::vector<const Kernel*> wanted_kernels(const std::vector<Pipeline>& chosen) const {
    std::vector<const Kernel*> kernels;
    std::vector<std::string_view> names;
    for (const Pipeline& pipeline : chosen) {
      for (const auto& group : pipeline.tuning().kernels) {
        for (const Kernel* kernel : group) {
          if (std::ranges::count(names, kernel->name) > 0) continue;
          names.push_back(kernel->name);
          if (wanted_.empty() || std::ranges::count(wanted_, kernel->name) > 0)
            kernels.push_back(kernel);
        }
      }
    }
    for (const std::string& name : wanted_) {
      if (std::ranges::count(names, name) > 0) continue;
      fail(Error::Kind::invalid_option, "--kernel: there is no '{}'; choose from {}", name,
           fmt::join(names, ", "));
    }
    return kernels;
  }

  void list(const Call& call) const {
    const Profile profile = profile_for(call.device());
    const std::vector<const Kernel*> kernels = wanted_kernels(pipelines(call.arguments));
    Json report = start_report(*this, call.device());
    report.add("profile", name_of(profile))
        .add("seconds", Seconds{}.json())
        .add("kernels", knobs_json(kernels, profile));
    print(call.json ? report.text() + '\n' : knobs_text(kernels, profile));
  }

  /// Fills in the task, and returns the call whose common options hold.
  Call describe_task(const Call& outer) {
    if (outer.arguments.size() + (inner_words_ ? 1 : 0) != 1) {
      fail(Error::Kind::invalid_option, "give one pipeline, or a command after '--'");
    }
    if (output_.empty()) fail(Error::Kind::invalid_option, "-o DIR is required");
    Call call = outer;
    std::vector<Pipeline> chosen = pipelines(outer.arguments);
    if (inner_words_) {
      const InnerCommand inner(*inner_words_, outer);
      call = inner.call;
      chosen = {Pipeline(owner_of(*inner.command, chosen))};
      task_.subject = fmt::format("{}", fmt::join(*inner_words_, " "));
      // The first input is searched on; the next, or else the pipeline's own, check the winner.
      for (const Item& item : inner.command->items(call)) {
        if (task_.workloads.size() == 2) break;
        task_.workloads.push_back(for_tuner(workload_of(inner.command, {item})));
        task_.workloads.back().name = item.name();
      }
      task_.own_workloads = task_.workloads.size();
    } else {
      task_.subject = chosen.front().name;
    }
    task_.device = call.device();
    const Tuning tuning = chosen.front().tuning();
    for (const Workload& workload : tuning.workloads) {
      if (includes(workload.devices, task_.device)) task_.workloads.push_back(for_tuner(workload));
    }
    task_.disagreement = tuning.disagreement;
    task_.kernels = wanted_kernels(chosen);
    task_.profile = profile_for(task_.device);
    task_.folder = output_;
    task_.generators =
        generators_.empty()
            ? fs::read_symlink(this_program).parent_path().parent_path() / "libexec" / "calotype"
            : fs::path(generators_);
    if (start_ == Start::generic) task_.start = Profile::generic;
    return call;
  }

  std::string finish_bundle() const {
    const fs::path copy = task_.folder / "calotype";
    if (!fs::exists(copy) || !fs::equivalent(copy, this_program)) {
      fs::copy_file(this_program, copy, fs::copy_options::overwrite_existing);
    }
    return fmt::format(
        "copy {} to the other machine, and repeat this call there with {} and --step measure",
        output_, copy.string());
  }

  std::string write_results(const tune::Study& study, const Call& call, Json& report) const {
    const tune::Results results(task_, study);
    results.write(task_);
    Json kernels = Json::array();
    for (const tune::KernelResult& result : results.kernels) kernels.push(json_of(result));
    report.add("machine", results.machine).add("kernels", kernels);
    if (!call.json) print(results.tables());
    if (step_ == Step::measure) {
      return fmt::format("bring {} back, for --step choose or another --step build",
                         (task_.folder / tune::Study::file_name).string());
    }
    return fmt::format(
        "the report is {}; to use the schedules, rebuild with -DCALOTYPE_SCHEDULES={}",
        (task_.folder / "report.md").string(), fs::absolute(task_.folder).string());
  }

  tune::Task task_;
  std::string output_;
  std::string generators_;
  std::vector<std::string> wanted_;
  bool list_ = false;
  int bundle_size_ = 100;
  Step step_ = Step::all;
  Start start_ = Start::shipped;
  CpuProfile cpu_profile_ = CpuProfile::native;
  std::optional<std::vector<std::string>> inner_words_;
};

}  // namespace

std::unique_ptr<Command> make_tune_command() { return std::make_unique<TuneCommand>(); }

}  // namespace calotype::cli
