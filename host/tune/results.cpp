#include "host/tune/results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "generators/schedule/schedule_file.hpp"
#include "host/io/output_files.hpp"
#include "host/tune/candidates.hpp"
#include "host/tune/statistics.hpp"
#include "runtime/fail.hpp"

namespace calotype::tune {
namespace {

using Table = std::vector<std::vector<std::string>>;

/// The first row is the heading.
std::string markdown(Table table) {
  std::vector<std::size_t> widths(table.front().size());
  for (auto& row : table) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      // Names of users' files, and tools' messages, stay inside their cells and stay text.
      std::string text;
      for (const char letter : row[column]) {
        if (std::string_view("\\|<[`*").find(letter) != std::string_view::npos) text += '\\';
        text += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
      }
      row[column] = text;
      widths[column] = std::max(widths[column], text.size());
    }
  }
  std::vector<std::string> rule;
  rule.reserve(widths.size());
  for (const std::size_t width : widths) rule.emplace_back(width, '-');
  table.insert(table.begin() + 1, rule);
  std::string text;
  for (const auto& row : table) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      text += fmt::format("| {:{}} ", row[column], widths[column]);
    }
    text += "|\n";
  }
  return text;
}

std::string milliseconds(double seconds) {
  return seconds > 0 ? fmt::format("{:.4g}", 1e3 * seconds) : "-";
}

std::string speedup(double ratio) { return fmt::format("{:.2f}x", ratio); }

KernelResult result_of(const Kernel& kernel, const Task& task, const Study& study) {
  KernelResult result;
  result.kernel = kernel.name;
  const Survey::Use& use = study.survey()->kernels.at(result.kernel);
  result.workload = use.workloads.front();
  result.share = use.share;
  result.tuned = result.shipped = shipped_schedule(kernel, task.profile).settings();

  const std::vector<Trial> trials = study.trials_of(result.kernel);
  std::vector<double> shipped;
  for (const Trial& trial : trials) {
    if (trial.status == Status::measured) shipped.push_back(trial.comparison.shipped_seconds);
  }
  result.tuned_seconds = result.shipped_seconds = shipped.empty() ? 0 : median(shipped);
  for (const Trial& trial : trials) {
    if (trial.status == Status::built) continue;
    if (trial.candidate.autoscheduler.empty()) {
      result.trials.push_back(trial);
      continue;
    }
    auto& seconds = result.baseline_seconds[trial.candidate.autoscheduler];
    if (trial.status == Status::measured) seconds = trial.comparison.ratio * result.shipped_seconds;
  }
  if (const Confirmation* winner = study.winner_of(result.kernel)) {
    result.replaced = true;
    result.tuned = winner->candidate.settings;
    result.tuned_seconds *= winner->comparisons.front().ratio;
  }
  return result;
}

std::string outcomes(const std::vector<Trial>& trials) {
  std::map<Status, int> counts;
  for (const Trial& trial : trials) ++counts[trial.status];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [status, count] : counts)
    parts.push_back(fmt::format("{} {}", count, name_of(status)));
  return parts.empty() ? "none" : fmt::format("{}", fmt::join(parts, ", "));
}

std::string baseline_table(const std::vector<KernelResult>& kernels) {
  Table table{{"Kernel", "Autoscheduler", "ms", "Tuned is faster by"}};
  double log_sum = 0;
  int compared = 0;
  for (const KernelResult& result : kernels) {
    std::vector<double> ratios;
    for (const auto& [name, seconds] : result.baseline_seconds) {
      if (seconds) ratios.push_back(*seconds / result.tuned_seconds);
      table.push_back({result.kernel, name, seconds ? milliseconds(*seconds) : "no working kernel",
                       seconds ? speedup(ratios.back()) : "-"});
    }
    if (ratios.empty()) continue;
    log_sum += std::log(std::ranges::min(ratios));
    ++compared;
  }
  if (compared > 0)
    table.push_back(
        {"geometric mean", "the better one", "", speedup(std::exp(log_sum / compared))});
  return table.size() > 1 ? '\n' + markdown(table) : "";
}

}  // namespace

Results::Results(const Task& task, const Study& study) : workloads(study.summary().comparisons) {
  if (!study.survey() || study.survey()->machine.empty()) {
    fail(Error::Kind::invalid_input,
         "{} holds no measurements: run --step measure, and bring its {} back",
         task.folder.string(), Study::file_name);
  }
  machine = study.survey()->machine;
  for (const Kernel* kernel : task.kernels) {
    if (!study.survey()->kernels.contains(std::string(kernel->name))) continue;
    kernels.push_back(result_of(*kernel, task, study));
  }
  std::ranges::sort(kernels, std::greater{}, &KernelResult::share);
}

std::string Results::tables() const {
  Table times{{"Kernel", "Share", "Workload", "Before, ms", "After, ms", "Gain", "Trials"}};
  Table changes{{"Kernel", "Knob", "Before", "After"}};
  for (const KernelResult& result : kernels) {
    times.push_back(
        {result.kernel, fmt::format("{:.0f}%", 100 * result.share), result.workload,
         milliseconds(result.shipped_seconds), milliseconds(result.tuned_seconds),
         result.replaced ? speedup(result.shipped_seconds / result.tuned_seconds) : "kept",
         outcomes(result.trials)});
    for (const auto& [knob, value] : result.tuned) {
      const Setting& before = result.shipped.at(knob);
      if (value != before)
        changes.push_back({result.kernel, knob, text_of(before), text_of(value)});
    }
  }
  Table whole{{"Whole workload", "Before, ms", "After, ms", "Gain"}};
  for (const Comparison& row : workloads) {
    whole.push_back({row.workload, milliseconds(row.shipped_seconds),
                     milliseconds(row.shipped_seconds * row.ratio), speedup(1 / row.ratio)});
  }
  std::string text = markdown(times);
  for (const Table* table : {&changes, &whole}) {
    if (table->size() > 1) text += '\n' + markdown(*table);
  }
  return text + baseline_table(kernels);
}

void Results::write(const Task& task) const {
  io::OutputSet files;
  for (const KernelResult& result : kernels) {
    // Values that nothing was timed against were not tuned on this machine.
    if (result.shipped_seconds == 0) continue;
    files.add(task.folder / name_of(task.profile) / (result.kernel + ".json"))
        .write(ScheduleFile{machine, result.tuned}.json());
  }
  files.add(task.folder / "report.svg").write(plot());
  files.add(task.folder / "report.md")
      .write(fmt::format(
          "# Tuning report\n\n{}\n{}\n"
          "A generated kernel's time is its own, summed over threads on the CPU. For a\n"
          "hand-written kernel it is that of the whole workload.\n\n"
          "![Time against trials](report.svg)\n",
          markdown({{"Subject", "Profile", "Machine"},
                    {task.subject, std::string(name_of(task.profile)), machine}}),
          tables()));
  files.commit();
}

}  // namespace calotype::tune
