#include "host/edges/edgel_finder.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "cuda/edges/collector.hpp"
#include "generators/common/layout.hpp"
#include "host/edges/dense_stages.hpp"
#include "runtime/progress.hpp"

namespace calotype::edges {
namespace {

/// The original looks at no node within this many of the border.
constexpr int toed_frame = 10;

template <class Real>
std::unique_ptr<Collector<Real>> make_collector(Engine& engine) {
  if constexpr (CALOTYPE_HAS_CUDA != 0) {
    if (engine.profile() == Profile::cuda) return make_cuda_collector<Real>(engine);
  }
  return make_cpu_collector<Real>(engine);
}

template <class Real>
class TypedFinder final : public EdgelFinder {
 public:
  TypedFinder(Engine& engine, const EdgeOptions& options)
      : engine_(engine),
        options_(options),
        filters_(engine, options, dtype_of<Real>()),
        collector_(make_collector<Real>(engine)) {}

  FoundEdgels run(const View& image, const View& orientation, const Progress& progress) override {
    const DenseStages dense(engine_, options_, filters_, image, orientation);
    const std::int64_t pixels = image.rows() * image.columns();
    FoundEdgels found;
    if (options_.maps) {
      found.maps = engine_.allocate<Real>(
          {map_count, image.rows() * options_.grid, image.columns() * options_.grid});
    }
    // The count is known only at the end. If the list proves too short, a second pass fits it.
    std::int64_t count = detect(dense, image, expected_edgels(pixels), progress, found);
    if (count > found.edgels.rows()) {
      const Progress at_end = [&](double) { return !progress || progress(1); };
      count = detect(dense, image, with_headroom(count), at_end, found);
    }
    last_pixels_ = pixels;
    last_count_ = count;
    found.edgels = fitted(found.edgels, count);
    if (!found.curvature_shifts.empty())
      found.curvature_shifts = found.curvature_shifts.first(count);
    return found;
  }

 private:
  static std::int64_t with_headroom(std::int64_t count) { return count + count / 8 + 16; }

  std::int64_t expected_edgels(std::int64_t pixels) const {
    // Photographs have up to 0.1 a pixel for each step of the grid. Host memory that is never
    // written costs only addresses, but a GPU's is real.
    const std::int64_t most_bytes = std::int64_t{engine_.location().is_host() ? 1024 : 24} << 20;
    const std::int64_t guess =
        std::min<std::int64_t>(pixels * options_.grid / 8, most_bytes / (4 * sizeof(Real)));
    const double part_of_last = std::min(1.0, static_cast<double>(pixels) / last_pixels_);
    return std::max(guess, with_headroom(static_cast<std::int64_t>(part_of_last * last_count_)));
  }

  /// The first rows of the list, in less memory if they would leave most of it unused.
  Array fitted(const Array& list, std::int64_t count) {
    return 4 * count < list.rows() ? engine_.copy_to_device(list.first(count)) : list.first(count);
  }

  std::int64_t detect(const DenseStages& dense, const View& image, std::int64_t capacity,
                      const Progress& progress, FoundEdgels& found) {
    found.edgels = {};
    found.edgels = engine_.allocate<Real>({capacity, 4});
    if (options_.curvature_correction && options_.contours) {
      found.curvature_shifts = engine_.allocate<Real>({capacity});
    }
    const auto height = static_cast<int>(image.rows());
    constexpr int probe_rows = 128;
    const std::int64_t row_size =
        (dense.scratch_size(2 * probe_rows) - dense.scratch_size(probe_rows)) / probe_rows;
    const std::int64_t fixed_size = dense.scratch_size(probe_rows) - probe_rows * row_size;
    const auto [band_rows, workers] =
        collector_->divide(height, row_size * sizeof(Real), fixed_size * sizeof(Real));
    const int bands = (height + band_rows - 1) / band_rows;
    // One block, so that the pool sees the same request on every run.
    const std::int64_t scratch_size = dense.scratch_size(band_rows);
    const Array scratch = engine_.allocate<Real>({workers * scratch_size});

    ProgressCounter counter(progress, bands);
    return collector_->collect(bands, [&, rows = band_rows](int band, int worker) {
      const int top = band * rows;
      const int own_rows = std::min<int>(rows, round_up(height - top, layout::step));
      const View own = scratch.slice(0, worker * scratch_size, (worker + 1) * scratch_size);
      const BandPlanes planes = dense.run(top, own_rows, own, found.maps);
      counter.step();
      return job_for(dense.field(), planes, image, top, own_rows, found);
    });
  }

  BandJob<Real> job_for(Field field, const BandPlanes& planes, const View& image, int top, int rows,
                        const FoundEdgels& found) const {
    const bool toed = options_.method == EdgeOptions::Method::toed;
    const int grid = options_.grid;
    // Nodes run from the first pixel's centre to the last's, so that a flip maps them to each
    // other.
    const int first = toed ? toed_frame : 0;
    const auto end = [&](std::int64_t pixels) -> int {
      return toed ? pixels * grid - toed_frame : (pixels - 1) * grid + 1;
    };
    const int margin = ridge_margin * grid;
    const int first_v = std::clamp(first - top * grid, 0, rows * grid);
    const double variance = options_.sigma * options_.sigma + 1.0 / 12 +  // A pixel's own blur.
                            options_.optical_sigma * options_.optical_sigma;
    const auto position_map = [&](int index) {
      return found.maps.empty() ? nullptr : &found.maps.at<Real>(index);
    };
    return {
        .rules = {.field = field,
                  .grid_shift = std::countr_zero(static_cast<unsigned>(grid)),
                  .window = filters_.design.window,
                  .taps = filters_.taps.pointer<Real>(),
                  .toed = toed,
                  .blur_variance = static_cast<Real>(options_.curvature_correction ? variance : 0)},
        .smooth = planes.smooth.pointer<Real>(),
        .smooth_pitch = static_cast<int>(planes.smooth.strides()[1]),
        .smooth_plane = planes.smooth.strides()[0],
        .ridge = planes.ridge.pointer<Real>(),
        .ridge_pitch = static_cast<int>(planes.ridge.strides()[1]),
        .orientation = planes.orientation.pointer<Real>(),
        .orientation_pitch = static_cast<int>(planes.orientation.strides()[1]),
        .first_u = margin + first,
        .end_u = margin + std::max(end(image.columns()), first),
        .first_v = margin + first_v,
        .end_v = margin + std::clamp(end(image.rows()) - top * grid, first_v, rows * grid),
        .top = top,
        .edgels = found.edgels.pointer<Real>(),
        .curvature_shifts = found.curvature_shifts.pointer<Real>(),
        .capacity = found.edgels.rows(),
        .map_x = position_map(map_count - 2),
        .map_y = position_map(map_count - 1),
        .map_pitch = static_cast<int>(image.columns() * grid)};
  }

  Engine& engine_;
  EdgeOptions options_;
  DeviceFilters filters_;
  std::unique_ptr<Collector<Real>> collector_;
  std::int64_t last_pixels_ = 1;
  std::int64_t last_count_ = 0;
};

}  // namespace

std::unique_ptr<EdgelFinder> EdgelFinder::make_in(DType real, Engine& engine,
                                                  const EdgeOptions& options) {
  if (real == DType::f64) return std::make_unique<TypedFinder<double>>(engine, options);
  return std::make_unique<TypedFinder<float>>(engine, options);
}

}  // namespace calotype::edges
