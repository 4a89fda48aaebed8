#include "host/tune/candidates.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <iterator>

#include "generators/schedule/generator_protocol.hpp"
#include "generators/schedule/process.hpp"
#include "generators/schedule/schedule_file.hpp"
#include "host/io/output_files.hpp"
#include "runtime/fail.hpp"
#include "runtime/stopwatch.hpp"

namespace calotype::tune {
namespace {

namespace fs = std::filesystem;

fs::path folder_of(const Task& task, const Candidate& candidate) {
  return fs::absolute(task.folder) / "candidates" / candidate.id();
}

const KernelBuild& shipped_build(const Kernel& kernel, Profile profile) {
  const KernelBuild* build = kernel.builds[static_cast<int>(profile)];
  if (build == nullptr) {
    fail(Error::Kind::invalid_option, "this build has no kernels for {}", name_of(profile));
  }
  return *build;
}

}  // namespace

const Kernel& kernel_named(const Task& task, const std::string& name) {
  const auto found = std::ranges::find(task.kernels, name, &Kernel::name);
  if (found == task.kernels.end()) fail(Error::Kind::internal, "no kernel {} is tuned", name);
  return **found;
}

Schedule shipped_schedule(const Kernel& kernel, Profile profile) {
  return parse_knob_space(shipped_build(kernel, profile).knob_space);
}

bool is_generated(const Kernel& kernel, Profile profile) {
  return !shipped_build(kernel, profile).variants.empty();
}

Trial build_candidate(const Task& task, const Candidate& candidate,
                      const std::set<std::string>& variants, double limit_seconds) {
  const fs::path generator = task.generators / candidate.kernel;
  if (!fs::exists(generator)) {
    fail(Error::Kind::io,
         "there is no generator at {}: run the program of a build tree, give --generators, or "
         "measure a bundle with --step measure",
         generator.string());
  }
  const Stopwatch watch;
  const fs::path folder = folder_of(task, candidate);
  io::OutputSet files;
  files.add(folder / "schedule.json").write(ScheduleFile{"", candidate.settings}.json());
  files.commit();
  std::vector<std::string> command{generator,
                                   "candidate",
                                   std::string(name_of(task.profile)),
                                   folder,
                                   fmt::format("{}", fmt::join(variants, ",")),
                                   folder / "schedule.json"};
  if (!candidate.autoscheduler.empty()) command.push_back(candidate.autoscheduler);
  const ProcessResult result = run_process(command, limit_seconds);

  Trial trial{.candidate = candidate, .cost_seconds = watch.seconds()};
  if (result.succeeded()) return trial;
  const bool conflict =
      result.end == ProcessResult::End::exited && result.code == protocol::invalid_schedule;
  trial.status = conflict ? Status::invalid : Status::unbuildable;
  trial.detail = result.explanation();
  remove_candidate(task, candidate);
  return trial;
}

void remove_candidate(const Task& task, const Candidate& candidate) {
  fs::remove_all(folder_of(task, candidate));
}

LoadedCandidate::LoadedCandidate(const Task& task, const Candidate& candidate)
    : kernel_(candidate.kernel) {
  const Kernel& kernel = kernel_named(task, kernel_);
  build_ = shipped_build(kernel, task.profile);
  Schedule schedule = shipped_schedule(kernel, task.profile);
  schedule.apply(candidate.settings);
  for (const KnobValue& knob : build_.knobs) knobs_.push_back({knob.name, schedule[knob.name]});
  build_.knobs = knobs_;
  if (build_.variants.empty()) return;

  const fs::path folder = folder_of(task, candidate);
  void* const library = dlopen((folder / protocol::library_file).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) fail(Error::Kind::io, "{}", dlerror());
  for (const KernelVariant& shipped : build_.variants) {
    const std::string function = protocol::function_name(kernel_, shipped.name, task.profile);
    void* const call = dlsym(library, (function + "_argv").c_str());
    if (call == nullptr) continue;
    std::ifstream file(folder / protocol::fatbin_file(shipped.name), std::ios::binary);
    const std::string& fatbin = fatbins_.emplace_back(std::istreambuf_iterator<char>(file),
                                                      std::istreambuf_iterator<char>());
    variants_.push_back({shipped.name, reinterpret_cast<decltype(shipped.call)>(call),
                         shipped.metadata, fatbin.empty() ? nullptr : fatbin.data()});
  }
  build_.variants = variants_;
}

}  // namespace calotype::tune
