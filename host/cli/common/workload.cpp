#include "host/cli/common/workload.hpp"

#include <algorithm>

#include "host/cli/common/reports.hpp"
#include "runtime/median.hpp"
#include "runtime/stopwatch.hpp"

namespace calotype::cli {

bool includes(Devices devices, const Device& device) {
  return devices == Devices::both || (devices == Devices::cpu) == device.location.is_host();
}

Workload workload_of(const std::shared_ptr<PipelineCommand>& command,
                     const std::vector<Item>& items) {
  const auto prepare = [command, items](const Context& context) -> Compute {
    std::vector<Compute> steps;
    const Read read = command->plan(context);
    ThreadPool readers(context.device().threads);
    std::ranges::transform(items, std::back_inserter(steps),
                           [&](const Item& item) { return read(item, readers); });
    return [command, steps](const Progress& progress) {
      Outcome all;
      for (const Compute& step : steps) {
        const Outcome one = step(progress);
        add_counts(all.report, one.report);
        all.arrays.insert(all.arrays.end(), one.arrays.begin(), one.arrays.end());
      }
      return all;
    };
  };
  return {std::string(command->usage().name), Devices::both, prepare};
}

Timing time_warm_runs(const Compute& compute, double seconds) {
  // The first run fills the pools; the next ones let the clocks rise.
  compute({});
  for (const Stopwatch warming; warming.seconds() < seconds / 5;) compute({});

  Timing timing;
  std::vector<double> times;
  for (const Stopwatch total; times.size() < 3 || total.seconds() < seconds;) {
    const Stopwatch watch;
    Outcome outcome = compute({});
    times.push_back(watch.seconds());
    timing.report = std::move(outcome.report);
  }
  timing.median_seconds = median(times);
  timing.least_seconds = std::ranges::min(times);
  timing.runs = static_cast<int>(times.size());
  return timing;
}

}  // namespace calotype::cli
