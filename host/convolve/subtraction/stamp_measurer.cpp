#include "host/convolve/subtraction/stamp_measurer.hpp"

#include "cuda/convolve/stamp_kernel.hpp"
#include "host/common/planes.hpp"
#include "host/convolve/subtraction/plane_stages.hpp"
#include "host/convolve/subtraction/stamp_twin.hpp"
#include "kernels/convolve.hpp"

namespace calotype::convolve {

StampMeasurer::StampMeasurer(Engine& engine, const Pair& pair, const Design& design,
                             const SeparableBasis& basis)
    : engine_(engine),
      filters_(upload(engine, basis.filters)),
      reaches_(upload(engine, basis.reaches)),
      pairs_(upload(engine, basis.pairs)),
      job_{.convolved = pair.pixels_of(pair.convolved(design.convolve_science)),
           .target = pair.pixels_of(pair.target(design.convolve_science)),
           .stamp_radius = design.stamp_radius,
           .kernel_radius = basis.radius,
           .rows_per_step = engine.knob(kernels::convolve_stamps, "rows"),
           .filter_count = static_cast<int>(basis.reaches.size()),
           .filters = static_cast<const double*>(filters_.data()),
           .reaches = static_cast<const std::int32_t*>(reaches_.data()),
           .images = {basis.count()},
           .pairs = static_cast<const FilterPair*>(pairs_.data()),
           .stamp_count = 0,
           .centres = nullptr,
           .products = nullptr} {}

Array StampMeasurer::measure(const std::vector<Pixel>& centres) const {
  const int count = job_.images.count();
  const Array positions = upload(engine_, centres);
  const Array products = engine_.allocate<double>({std::ssize(centres), count, count});
  StampJob job = job_;
  job.stamp_count = static_cast<int>(centres.size());
  job.centres = static_cast<const Pixel*>(positions.data());
  job.products = products.pointer<double>();
  run(job);
  return on_host(engine_, products);
}

void StampMeasurer::run(const StampJob& job) const {
  const KernelClock::Span span(engine_.clock(), kernels::convolve_stamps.name, {});
  if constexpr (CALOTYPE_HAS_CUDA) {
    if (!engine_.location().is_host()) {
      return launch_stamp_products(engine_.gpu(), engine_.knob(kernels::convolve_stamps, "threads"),
                                   job);
    }
  }
  constexpr int cache_line = 64 / sizeof(double);
  const auto twin = CALOTYPE_TWIN(engine_.profile(), stamp_products);
  const std::int64_t size =
      round_up(CALOTYPE_TWIN(engine_.profile(), stamp_workspace_size)(job), cache_line);
  const Array workspaces = engine_.allocate<double>({engine_.threads().size(), size});
  engine_.threads().parallel_for(job.stamp_count, [&](std::int64_t stamp, int worker) {
    twin(job, &workspaces.at<double>(worker), static_cast<int>(stamp));
  });
}

}  // namespace calotype::convolve
