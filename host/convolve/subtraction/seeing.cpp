#include "host/convolve/subtraction/seeing.hpp"

#include <algorithm>
#include <cmath>

#include "cuda/convolve/stamp_kernel.hpp"
#include "host/common/executor.hpp"
#include "host/convolve/subtraction/plane_stages.hpp"
#include "kernels/convolve.hpp"
#include "runtime/median.hpp"

namespace calotype::convolve {
namespace {

/// Enough for medians within a few percent.
constexpr std::size_t sample_size = 64;
/// Where the sky is taken, in frames that have the room.
constexpr std::int64_t usual_radius = 20;

struct OneThread {
  static constexpr int size = 1;

  static int lane() { return 0; }
  static double sum(double value) { return value; }
};

void run(Engine& engine, int count, const MeasureShapes& step) {
  const Executor executor(engine, kernels::convolve_stamps);
  if constexpr (CALOTYPE_HAS_CUDA) {
    if (executor.on_gpu()) return launch_shapes(engine.gpu(), executor.group_size(), count, step);
  }
  engine.threads().parallel_ranges(count, executor.group_size(),
                                   [&](std::int64_t begin, std::int64_t end) {
                                     for (std::int64_t index = begin; index < end; ++index)
                                       step.measure<OneThread>(index);
                                   });
}

/// Two for each of a sample of the sources: in the science frame, then in the template.
std::vector<SourceShape> measure_shapes(Engine& engine, const Pair& pair,
                                        const std::vector<Cell>& cells) {
  const auto radius =
      static_cast<int>(std::min({usual_radius, pair.overlap.width / 4, pair.overlap.height / 4}));
  const std::vector<Cell> inner = clear_of_edges(cells, pair.overlap, radius, sample_size);
  if (inner.empty()) return {};
  // Each cell's second too, since its first may well be saturated.
  std::vector<Pixel> sources;
  const std::size_t count = std::min(inner.size(), sample_size);
  for (std::size_t index = 0; index < count; ++index) {
    const Cell& cell = inner[index * inner.size() / count];
    sources.insert(sources.end(), cell.begin(), cell.begin() + (cell.size() > 1 ? 2 : 1));
  }

  const KernelClock::Span span(engine.clock(), kernels::convolve_stamps.name, {});
  const Array positions = upload(engine, sources);
  const Array shapes = engine.allocate<double>({2 * std::ssize(sources), 2});
  run(engine, static_cast<int>(shapes.rows()),
      {{pair.pixels_of(pair.science), pair.pixels_of(pair.reference)},
       static_cast<const Pixel*>(positions.data()),
       radius,
       static_cast<SourceShape*>(shapes.data())});
  const Array fetched = on_host(engine, shapes);
  const std::span found = fetched.span<const SourceShape>();
  return {found.begin(), found.end()};
}

/// The median of value(science shape, template shape) over the sources for which it is finite.
template <class Value>
std::optional<double> typical(const std::vector<SourceShape>& shapes, Value value) {
  std::vector<double> values;
  for (std::size_t index = 0; index < shapes.size(); index += 2) {
    const double one = value(shapes[index], shapes[index + 1]);
    if (std::isfinite(one)) values.push_back(one);
  }
  return values.empty() ? std::nullopt : std::optional(median(values));
}

}  // namespace

Seeing measure_seeing(Engine& engine, const Pair& pair, const std::vector<Cell>& cells,
                      const SubtractOptions& options) {
  const std::vector<SourceShape> shapes = measure_shapes(engine, pair, cells);
  using Shape = const SourceShape&;
  Seeing seeing{{},
                typical(shapes, [](Shape science, Shape) { return science.sky_variance; })
                    .value_or(std::pow(pair.science.noise, 2)),
                typical(shapes, [](Shape, Shape reference) {
                  return reference.sky_variance;
                }).value_or(std::pow(pair.reference.noise, 2))};

  // A galaxy's own size adds to both squares, and so leaves their difference alone.
  const auto widening = typical(shapes, [](Shape science, Shape reference) {
    return science.sigma * science.sigma - reference.sigma * reference.sigma;
  });
  const auto narrower = typical(shapes, [](Shape science, Shape reference) {
    return (science.sigma + reference.sigma - std::abs(science.sigma - reference.sigma)) / 2;
  });
  if (!narrower && !(options.science_fwhm && options.template_fwhm)) return seeing;
  const auto sigma = [&](const std::optional<double>& given, double sign) {
    if (given) return *given / fwhm_per_sigma;
    return std::sqrt(*narrower * *narrower + std::max(sign * *widening, 0.0));
  };
  seeing.sigmas = {sigma(options.science_fwhm, 1), sigma(options.template_fwhm, -1)};
  return seeing;
}

}  // namespace calotype::convolve
