#include "host/convolve/subtraction/padding.hpp"

#include <fmt/core.h>

#include "cuda/convolve/padding_step.hpp"
#include "host/common/counter.hpp"
#include "host/common/transfers.hpp"
#include "host/convolve/sky_sample.hpp"
#include "kernels/convolve.hpp"

namespace calotype::convolve {

void blank_padding(Engine& engine, Pair& pair, Report& report) {
  const Executor executor(engine, kernels::convolve_repair);
  for (Exposure* exposure : {&pair.science, &pair.reference}) {
    OwnedFrame& planes = exposure->planes;
    const auto width = static_cast<int>(planes.region.width);
    const auto height = static_cast<int>(planes.region.height);
    const auto step = [&](const Counter& zeros) {
      return FindPadding{pair.pixels_of(*exposure, planes.region), width, height, zeros.get()};
    };
    const Counter suspects(executor);
    executor.for_each(std::int64_t{2} * (width + height), step(suspects));
    if (suspects.read() == 0) continue;
    const SkySample sample(host_copy(engine, SkySample::runs_of(planes.image)));
    if (sample.has_true_zeros() || !sample.is_noisy()) continue;

    const Array blanked = engine.copy_to_device(planes.image);
    const Counter zeros(executor);
    FindPadding blank = step(zeros);
    blank.blanked = blanked.pointer<float>();
    // One side at a time, since runs from different sides cross.
    for (const int lines : {height, height, width, width}) {
      executor.for_each(lines, blank);
      blank.first_line += lines;
    }
    planes.image = blanked;
    report.warnings.push_back(
        fmt::format("In the {}, {} zeros that reach the border were taken as missing data.",
                    pair.name_of(*exposure), zeros.read()));
  }
}

}  // namespace calotype::convolve
