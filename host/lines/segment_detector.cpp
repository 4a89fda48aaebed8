// The segment detector: blur, edgels and their links, straight pieces, and joining.
#include <algorithm>
#include <mutex>

#include "calotype/lines.hpp"

#include "cuda/common/image_samples.hpp"
#include "host/common/bordered.hpp"
#include "host/common/counter.hpp"
#include "host/common/planes.hpp"
#include "host/common/quantiles.hpp"
#include "host/common/transfers.hpp"
#include "host/lines/piece_joining.hpp"
#include "host/lines/twins.hpp"
#include "kernels/lines.hpp"
#include "runtime/checked_options.hpp"
#include "runtime/fail.hpp"
#include "runtime/progress.hpp"
#include "runtime/stopwatch.hpp"

namespace calotype {
namespace {

using namespace lines;

/// Less blur keeps close edges apart, and more lets the noise through.
constexpr double blur_sigma = 0.8;
/// The generated kernels address a plane with 32 bits.
constexpr std::int64_t most_pixels = 500'000'000;

/// One image on its way through the device.
struct Detection {
  std::int64_t width = 0;
  std::int64_t height = 0;
  JoiningRules rules{};
  Camera camera = {};
  Array pieces = {};
  std::optional<Counter> count = {};
  Stopwatch watch = {};
};

}  // namespace

class SegmentDetector::Plan {
 public:
  Plan(const Context& context, const SegmentOptions& options)
      : context_(context),
        engine_(context.engine()),
        options_(options),
        executor_(engine_, kernels::lines_pieces),
        borderer_(engine_, edgel_border),
        blur_(borderer_.filter(gaussian())),
        shrink_(engine_, kernels::lines_shrink, "f32"),
        edgels_(engine_, kernels::lines_edgels, "f32") {}

  Engine& engine() const { return engine_; }
  const SegmentOptions& options() const { return options_; }

  Segments run(const View& image, const Camera* camera) {
    Detection detection = find_pieces(image, camera);
    fetch(detection);
    engine_.synchronize();
    return join(engine_.threads(), detection);
  }

  std::vector<Segments> run(std::int64_t count, const Loader& load, const Progress& callback) {
    ProgressCounter progress(callback, count);
    std::vector<Segments> results(count);
    // A GPU takes one thread's work at a time, while the others load and join.
    std::mutex device;
    engine_.threads().parallel_for(count, [&](std::int64_t index, int) {
      Photograph photograph = load(index);
      if (photograph.image.rank() > 0) {
        Detection detection;
        {
          std::unique_lock lock(device, std::defer_lock);
          if (executor_.on_gpu()) lock.lock();
          const Engine::Scope scope(engine_);
          detection = find_pieces(photograph.image, photograph.camera);
          fetch(detection);
          engine_.synchronize();
        }
        photograph = {};
        ThreadPool alone(1);
        results[index] = join(alone, detection);
      }
      progress.step();
    });
    return results;
  }

 private:
  static std::vector<double> gaussian() {
    std::vector<double> taps(7);
    for (int k = 0; k < 7; ++k)
      taps[k] = std::exp(-(k - 3) * (k - 3) / (2 * blur_sigma * blur_sigma));
    return taps;
  }

  /// The grey levels to one of an 8-bit image: cameras fill any part of 16 bits, on any pedestal.
  double grey_unit(const View& image) const {
    if (image.type() == DType::u8) return 1;
    const auto steps = [&](int axis) {
      return std::max<std::int64_t>(image.shape()[axis] / 64, 1);
    };
    Dims shape = image.shape();
    Dims strides = image.strides();
    for (const int axis : {0, 1}) {
      shape[axis] /= steps(axis);
      strides[axis] *= steps(axis);
    }
    const Array sample =
        host_copy(engine_, View(image.data(), image.type(), shape, strides, image.location()));
    const ImageSamples samples(sample);
    std::vector<double> levels;
    for (std::int64_t index = 0; index < shape[0] * shape[1]; ++index) {
      double level = -HUGE_VAL;
      for (int colour = 0; colour < samples.colours; ++colour) {
        level = std::max(
            level, samples.element(index * samples.column_stride + colour * samples.colour_stride));
      }
      if (std::isfinite(level)) levels.push_back(level);
    }
    if (levels.empty()) return 1;
    // The lowest value may mark where there is no data, unless it is all that the rest stand on.
    const auto [least, most] = std::ranges::minmax(levels);
    std::erase(levels, least);
    const double grain = median_step(levels);
    const auto [dark, bright] = trimmed_range(std::move(levels), 0.005);
    if (bright <= dark) return most > least ? (most - least) / 255 : 1;
    // Noise alone spans five such steps. Its range says nothing of the scene's, so 0 is black.
    const bool only_grain = bright - dark < 10 * grain;
    return std::max({bright - dark, only_grain ? bright : 0, only_grain ? -dark : 0}) / 255;
  }

  static double median_step(std::span<const double> levels) {
    std::vector<double> steps;
    for (std::size_t index = 1; index < levels.size(); ++index)
      steps.push_back(std::abs(levels[index] - levels[index - 1]));
    return steps.empty() ? 0 : quantile(steps, 0.5);
  }

  Bordered blurred(const View& image, const JoiningRules& rules) const {
    if (rules.width == image.columns() && rules.height == image.rows())
      return borderer_(image, 1, blur_);
    const Bordered full = borderer_(image, 1);
    const Array small = engine_.allocate<float>({rules.height, rules.width});
    shrink_(KernelBuffer(full.inner()), KernelBuffer(small));
    return borderer_(small, 1, blur_);
  }

  JoiningRules rules_for(const View& image) const {
    const auto columns = static_cast<double>(image.columns());
    const auto rows = static_cast<double>(image.rows());
    const double factor =
        std::max(std::max(columns, rows) / options_.max_side.value_or(max_image_side), 1.0);
    const auto shrunk = [&](double size) {
      return std::max(static_cast<int>(std::lround(size / factor)), 1);
    };
    return {shrunk(columns),
            shrunk(rows),
            {columns / shrunk(columns), rows / shrunk(rows)},
            options_.min_length.value_or(std::max(0.005 * std::hypot(columns, rows), 8 * factor)),
            options_.max_segments};
  }

  Detection find_pieces(const View& source, const Camera* camera) const {
    require_image(source, "the image");
    const std::int64_t width = source.columns();
    const std::int64_t height = source.rows();
    if (width * height > most_pixels) {
      fail(Error::Kind::invalid_input,
           "the image is {} x {} pixels, but may have at most {} million", width, height,
           most_pixels / 1'000'000);
    }
    // Without a camera, a long lens keeps all pixels the same size.
    const Camera long_lens{Camera::Model::simple_pinhole,
                           width,
                           height,
                           {4.0 * (width + height), width / 2.0, height / 2.0}};
    Detection detection{width, height, rules_for(source),
                        camera != nullptr ? resized(*camera, width, height) : long_lens};
    const JoiningRules& rules = detection.rules;

    const auto threshold = static_cast<float>(options_.threshold * grey_unit(source));
    const Array codes = engine_.allocate<std::uint16_t>({rules.height, rules.width});
    edgels_(KernelBuffer(blurred(engine_.on_device(source), rules).bordered(),
                         {-edgel_border, -edgel_border}),
            threshold, KernelBuffer(codes));

    // Thinning leaves at most every other pixel of a row, and of a column.
    const std::int64_t capacity = codes.size() / FitPieces::least_edgels / 2 + 16;
    detection.pieces = engine_.allocate<float>({capacity, sizeof(Piece) / sizeof(float)});
    detection.count.emplace(executor_);
    const KernelClock::Span span(engine_.clock(), kernels::lines_pieces.name, {});
    executor_.for_each(codes.size(),
                       FitPieces{codes.pointer<std::uint16_t>(), rules.width,
                                 static_cast<Piece*>(detection.pieces.data()),
                                 detection.count->get(), static_cast<std::uint64_t>(capacity)},
                       CALOTYPE_TWIN(engine_.profile(), fit_pieces));
    return detection;
  }

  void fetch(Detection& detection) const {
    detection.pieces = detection.pieces.first(
        std::min<std::int64_t>(detection.count->read(), detection.pieces.rows()));
    detection.count.reset();
    if (executor_.on_gpu()) detection.pieces = engine_.queue_copy_to_host(detection.pieces);
  }

  static Segments join(ThreadPool& threads, Detection& detection) {
    const double finding = detection.watch.lap();
    const std::span pieces(static_cast<Piece*>(detection.pieces.data()), detection.pieces.rows());
    Segments segments{join_pieces(threads, pieces, Lens(detection.camera), detection.rules),
                      detection.width, detection.height};
    segments.report = {{{"pieces", std::ssize(pieces)}, {"segments", segments.size()}},
                       {{"pieces", finding}, {"join", detection.watch.lap()}}};
    return segments;
  }

  Context context_;
  Engine& engine_;
  SegmentOptions options_;
  Executor executor_;
  Borderer borderer_;
  Filter blur_;
  GeneratedKernel shrink_;
  GeneratedKernel edgels_;
};

SegmentDetector::SegmentDetector(const Context& context, const SegmentOptions& options) {
  const SegmentOptions checked = in_range(options);
  const Engine::Scope scope(context.engine());
  plan_ = std::make_unique<Plan>(context, checked);
}

SegmentDetector::SegmentDetector(SegmentDetector&&) noexcept = default;
SegmentDetector& SegmentDetector::operator=(SegmentDetector&&) noexcept = default;
SegmentDetector::~SegmentDetector() = default;

Segments SegmentDetector::run(const View& image, const Camera* camera) {
  const Engine::Scope scope(plan_->engine());
  return plan_->run(image, camera);
}

std::vector<Segments> SegmentDetector::run(std::int64_t count, const Loader& load,
                                           const Progress& progress) {
  return plan_->run(count, load, progress);
}

const SegmentOptions& SegmentDetector::options() const { return plan_->options(); }

}  // namespace calotype
