// The clean pipeline: its stages in order.
#include <algorithm>
#include <cmath>

#include "calotype/clean.hpp"

#include "host/clean/beam.hpp"
#include "host/clean/deconvolution.hpp"
#include "host/clean/options.hpp"
#include "host/common/planes.hpp"
#include "runtime/fail.hpp"
#include "runtime/stopwatch.hpp"

namespace calotype {
namespace {

using namespace clean;

/// Its transforms then have fewer than 2^31 elements.
constexpr std::int64_t longest_side = 20'000;

void require_plane(const View& plane, std::string_view what, std::optional<Size> size = {}) {
  if (plane.rank() != 2) {
    fail(Error::Kind::invalid_input, "{} must be rows x columns, but its shape is ({})", what,
         plane.shape().text());
  }
  require_image(plane, what);
  if (size) require_size(plane, what, size->width, size->height, "the image");
}

void require_input(const CleanInput& input, Size size) {
  require_plane(input.dirty, "the dirty image", size);
  require_plane(input.psf, "the PSF");
  if (std::max(size.width, size.height) > longest_side ||
      std::max(input.psf.rows(), input.psf.columns()) > 2 * longest_side) {
    fail(Error::Kind::invalid_input,
         "CLEAN takes images of at most {} pixels a side, and PSFs of twice that", longest_side);
  }
  for (const auto& [plane, what] : {std::pair(input.mask, "the mask"),
                                    {input.model, "the model"},
                                    {input.noise, "the noise map"}}) {
    if (plane.rank() != 0) require_plane(plane, what, size);
  }
  const Beam beam = input.beam.value_or(Beam{});
  const bool is_ellipse = beam.minor > 0 && beam.minor <= beam.major;
  if (!std::isfinite(beam.major + beam.angle) || (!beam.empty() && !is_ellipse)) {
    fail(Error::Kind::invalid_input,
         "the beam is {} x {} pixels, but its minor axis must be above 0 and at most its major",
         beam.major, beam.minor);
  }
}

/// What Cleaner and MinorCycle share.
class Workshop {
 public:
  Workshop(const Context& context, const CleanOptions& options)
      : context_(context), options_(resolved(options)), stages_(context.engine()) {}

  const Context& context() const { return context_; }
  const CleanOptions& options() const { return options_; }
  Stages& stages() { return stages_; }

  /// The scales of the last problem are kept, if they serve.
  Instrument instrument_for(std::vector<Psf> psfs, Size image, std::span<const View> kernels = {}) {
    const bool needs_beam = options_.method != CleanOptions::Method::hogbom || options_.local_rms;
    const double beam = options_.beam_size ? *options_.beam_size
                        : needs_beam       ? fit_beam(psfs.front().lobe).minor
                                           : 1;
    Instrument instrument{std::move(psfs),
                          beam,
                          options_.method == CleanOptions::Method::cornwell || !kernels.empty(),
                          {}};
    std::vector<Scale> scales;
    for (const View& kernel : kernels) scales.push_back(make_scale(kernel, image));
    if (kernels.empty()) {
      const std::vector<double> sizes = scale_sizes(options_, beam, image, instrument.warnings);
      if (!bank_ || bank_->image() != image ||
          !std::ranges::equal(sizes, bank_->scales(), {}, {}, &Scale::size)) {
        for (const double size : sizes) scales.push_back(make_scale(options_, size));
      }
    }
    if (!scales.empty()) bank_ = std::make_shared<ScaleBank>(stages_, image, std::move(scales));
    instrument.bank = bank_;
    instrument.responses.emplace(stages_, options_, *bank_, instrument.psfs, beam,
                                 instrument.by_chi_square, instrument.warnings);
    if (options_.exact && instrument.psfs.size() == 1) {
      instrument.certificate.emplace(stages_, instrument.psfs.front());
    }
    return instrument;
  }

  /// Moves the images to where the input lay, and waits for them.
  void deliver(Cleaned& result, Location location) const {
    for (Array* image : {&result.model, &result.residual, &result.restored}) {
      if (image->location() != location) *image = context_.engine().queue_copy_to_host(*image);
    }
    context_.engine().synchronize();
  }

 private:
  Context context_;
  CleanOptions options_;
  Stages stages_;
  std::shared_ptr<const ScaleBank> bank_;
};

}  // namespace

class Cleaner::Plan : public Workshop {
 public:
  using Workshop::Workshop;

  std::vector<Cleaned> run(std::span<const CleanInput> inputs, const Progress& progress) {
    if (inputs.empty()) return {};
    const Size size = Size::of(inputs.front().dirty);
    for (const CleanInput& input : inputs) require_input(input, size);
    Stopwatch watch;
    std::vector<Report::Entry<double>> seconds;

    std::vector<Cleaned> results(inputs.size());
    std::vector<std::size_t> live;
    std::vector<Psf> psfs;
    Problem problem{{}, {}, false, stages().adopt(inputs.front().mask), inputs.front().noise};
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      std::optional<Psf> psf = Psf::prepare(stages(), inputs[index].psf, size);
      const Array dirty = stages().adopt(inputs[index].dirty);
      if (!psf || (inputs.size() > 1 && is_empty(dirty))) {
        results[index] = passed_through(
            dirty, psf ? "The plane is blank" : "The plane's PSF has no pixel above zero");
        continue;
      }
      live.push_back(index);
      psfs.push_back(std::move(*psf));
      problem.dirty.push_back(dirty);
      problem.models.push_back(stages().adopt(inputs[index].model));
    }

    if (!live.empty()) {
      Instrument instrument = instrument_for(std::move(psfs), size);
      seconds.push_back({"prepare", watch.lap()});
      AutomaticMask automatic_mask;
      std::vector<Cleaned> cleaned =
          deconvolve(stages(), options(), instrument, problem, automatic_mask, progress);
      seconds.push_back({"clean", watch.lap()});
      for (std::size_t channel = 0; channel < live.size(); ++channel) {
        Cleaned& result = results[live[channel]] = std::move(cleaned[channel]);
        if (options().restore) restore(result, inputs[live[channel]], instrument.psfs[channel]);
      }
    }
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      deliver(results[index], inputs[index].dirty.location());
    }
    seconds.push_back({"restore", watch.lap()});
    for (Cleaned& result : results) result.report.seconds = seconds;
    return results;
  }

  /// A cleaner for each of the context's threads, made when it is first needed.
  std::vector<std::optional<Cleaner>> lanes;

 private:
  void restore(Cleaned& result, const CleanInput& input, const Psf& psf) {
    result.beam = input.beam && !input.beam->empty() ? *input.beam : fit_beam(psf.lobe);
    const Size size = Size::of(result.model);
    const Array beam = beam_image(result.beam, std::max(size.width, size.height) - 1);
    const LinearFilter filter(stages(), size, stages().adopt(beam),
                              {beam.columns() / 2, beam.rows() / 2});
    result.restored = stages().plane(size);
    stages().add(result.residual, filter(result.model), 1, result.restored);
  }

  bool is_empty(const View& plane) {
    return highest_of(stages().segment_maxima(plane, false).span<float>()) == 0;
  }

  Cleaned passed_through(const View& dirty, std::string_view why) {
    const Size size = Size::of(dirty);
    Cleaned result{stages().plane(size), stages().plane(size)};
    stages().pad(stages().constant({1, 1}, 0), {}, 0, result.model);
    stages().add(dirty, result.model, 0, result.residual);
    if (options().restore) result.restored = result.residual;
    result.report.counts = {{"iterations", 0}, {"components", 0}, {"batches", 0}};
    result.report.words = {{"stop", std::string(name_of(result.stop))}};
    result.report.warnings = {fmt::format("{}, so it was passed through.", why)};
    return result;
  }
};

Cleaner::Cleaner(const Context& context, const CleanOptions& options)
    : plan_(std::make_unique<Plan>(context, options)) {}

Cleaner::Cleaner(Cleaner&&) noexcept = default;
Cleaner& Cleaner::operator=(Cleaner&&) noexcept = default;
Cleaner::~Cleaner() = default;

Cleaned Cleaner::run(const CleanInput& input, const Progress& progress) {
  return std::move(run_joined({&input, 1}, progress).front());
}

std::vector<Cleaned> Cleaner::run_joined(std::span<const CleanInput> channels,
                                         const Progress& progress) {
  const Engine::Scope scope(plan_->context().engine());
  return plan_->run(channels, progress);
}

void Cleaner::for_each_plane(std::int64_t count, const PlaneTask& task) {
  if (count == 1) return task(0, *this);
  const Context& context = plan_->context();
  context.synchronize();
  ThreadPool& threads = context.engine().threads();
  plan_->lanes.resize(threads.size());
  threads.parallel_for(count, [&](std::int64_t plane, int worker) {
    std::optional<Cleaner>& lane = plan_->lanes[worker];
    if (!lane) lane.emplace(Context({context.device().location, 1}), options());
    task(plane, *lane);
  });
}

const CleanOptions& Cleaner::options() const { return plan_->options(); }

class MinorCycle::Plan : public Workshop {
 public:
  Plan(const Context& context, const CleanOptions& options, const View& psf, Size size,
       std::span<const View> kernels)
      : Workshop(context, options),
        instrument_(instrument_for({prepared(psf, size)}, size, kernels)) {}

  Cleaned run(const View& residual, const View& model, const View& mask, const Progress& progress) {
    require_input({residual, instrument_.psfs.front().plane, mask, model},
                  instrument_.bank->image());
    const Stopwatch watch;
    const Problem problem{
        {stages().adopt(residual)}, {stages().adopt(model)}, true, stages().adopt(mask)};
    Cleaned result = std::move(
        deconvolve(stages(), options(), instrument_, problem, automatic_mask_, progress).front());
    deliver(result, residual.location());
    result.report.seconds = {{"clean", watch.seconds()}};
    return result;
  }

  std::vector<Array> at_each_scale(const View& residual) {
    const Size size = instrument_.bank->image();
    require_plane(residual, "the residual", size);
    const Array plane = stages().adopt(residual);
    std::vector<Array> planes;
    for (const Scale& scale : instrument_.bank->scales()) {
      const View& kernel = scale.kernel;
      const Array smooth = LinearFilter(stages(), size, stages().adopt(kernel),
                                        {kernel.columns() / 2, kernel.rows() / 2})(plane);
      planes.push_back(residual.location().is_host() ? context().copy_to_host(smooth)
                                                     : context().copy_to_device(smooth));
    }
    return planes;
  }

 private:
  Psf prepared(const View& given, Size size) {
    require_input({View(nullptr, DType::f32, size.shape()), given}, size);
    std::optional<Psf> psf = Psf::prepare(stages(), given, size);
    if (!psf) fail(Error::Kind::invalid_input, "the PSF has no pixel above zero");
    return std::move(*psf);
  }

  Instrument instrument_;
  AutomaticMask automatic_mask_;
};

MinorCycle::MinorCycle(const Context& context, const CleanOptions& options, const View& psf,
                       std::int64_t width, std::int64_t height, std::span<const View> kernels) {
  const Engine::Scope scope(context.engine());
  plan_ = std::make_unique<Plan>(context, options, psf, Size{width, height}, kernels);
}

MinorCycle::MinorCycle(MinorCycle&&) noexcept = default;
MinorCycle& MinorCycle::operator=(MinorCycle&&) noexcept = default;
MinorCycle::~MinorCycle() = default;

Cleaned MinorCycle::run(const View& residual, const View& model, const View& mask,
                        const Progress& progress) {
  const Engine::Scope scope(plan_->context().engine());
  return plan_->run(residual, model, mask, progress);
}

std::vector<Array> MinorCycle::at_each_scale(const View& residual) {
  const Engine::Scope scope(plan_->context().engine());
  return plan_->at_each_scale(residual);
}

const CleanOptions& MinorCycle::options() const { return plan_->options(); }

}  // namespace calotype
