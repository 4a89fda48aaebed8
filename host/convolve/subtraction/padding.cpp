#include "host/convolve/subtraction/padding.hpp"

#include <fmt/core.h>

#include "cuda/convolve/padding_steps.hpp"
#include "host/common/counter.hpp"
#include "host/common/transfers.hpp"
#include "host/convolve/sky_sample.hpp"
#include "kernels/convolve.hpp"

namespace calotype::convolve {

void blank_padding(Engine& engine, Pair& pair, Report& report) {
  const Executor executor(engine, kernels::convolve_repair);
  for (Exposure* exposure : {&pair.science, &pair.reference}) {
    OwnedFrame& planes = exposure->planes;
    FlatRuns runs{pair.pixels_of(*exposure, planes.region), static_cast<int>(planes.region.width),
                  static_cast<int>(planes.region.height), SkySample::shortest_run};
    const auto reach_the_border = [&] {
      const Counter found(executor);
      const FindPadding find{runs, found.get()};
      executor.for_each(find.count(), find);
      return found.read() > 0;
    };
    if (!reach_the_border()) continue;
    const SkySample sample(host_copy(engine, SkySample::runs_of(planes.image)));
    if (sample.has_few_counts() || !sample.is_noisy()) continue;
    runs.least_run = sample.unlikely_run();
    if (!reach_the_border()) continue;

    const Array copy = engine.copy_to_device(planes.image);
    const Counter blanked(executor);
    const BlankPadding blank{runs, copy.pointer<float>(), blanked.get()};
    executor.for_each(blank.count(), blank);
    planes.image = copy;
    report.warnings.push_back(
        fmt::format("In the {}, {} pixels of padding were taken as missing data.",
                    pair.name_of(*exposure), blanked.read()));
  }
}

}  // namespace calotype::convolve
