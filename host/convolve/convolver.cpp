// The convolve pipeline: its stages in order.
#include "calotype/convolve.hpp"

#include "host/convolve/convolution.hpp"
#include "host/convolve/frames.hpp"
#include "runtime/checked_options.hpp"
#include "runtime/fail.hpp"
#include "runtime/stopwatch.hpp"

namespace calotype {

using convolve::Frame;
using convolve::OwnedFrame;
using convolve::Region;

std::vector<Option> describe(ConvolveOptions& options) {
  return {
      {"normalize", options.normalize, "divide the kernel by its sum at each pixel"},
      {"edge",
       options.edge,
       {"blank", "copy", "replicate"},
       "where the kernel overhangs the frame"},
      {"strategy",
       options.strategy,
       {"auto", "per-pixel", "combine"},
       "one kernel per pixel, or separable bases that are then combined"},
      {"copied_planes", options.copied_planes, "names such as DETECTED,INJECTED",
       "mask bits that are copied, not spread"},
  };
}

class Convolver::Plan {
 public:
  Plan(const Context& context, const KernelModel& model, ConvolveOptions options)
      : context_(context),
        engine_(context.engine()),
        options_(in_range(std::move(options))),
        convolution_(engine_, model, options_.normalize, convolve::Convolution::Use::repeated,
                     options_.strategy),
        margins_{-model.left(), -model.top(), model.width - 1, model.height - 1} {}

  Engine& engine() const { return engine_; }
  const ConvolveOptions& options() const { return options_; }

  Convolved run(const MaskedView& input, const Progress& progress) {
    using Edge = ConvolveOptions::Edge;
    const Stopwatch watch;
    require_fit(input);
    MaskPlanes planes = input.planes;
    const std::uint32_t edge_bit = 1U
                                   << planes.add(options_.edge == Edge::blank ? "NO_DATA" : "EDGE");
    const DType mask_type = convolve::mask_type_for(input.mask, edge_bit);

    OwnedFrame source = convolve::frame_of(engine_, input, mask_type);
    const Region inner = convolution_.reach(source.region);
    const OwnedFrame target =
        convolve::allocate_frame(engine_, source.region, !source.variance.empty(), mask_type);
    if (options_.edge == Edge::replicate) source = replicated(source.view());
    if (source.mask.empty()) convolve::clear_mask(engine_, target.mask);
    const ConvolveOptions::Strategy strategy = convolution_.run(
        source.view(), target.view(), planes.bits(options_.copied_planes), {.progress = progress});
    const Frame border = options_.edge == Edge::copy        ? source.view()
                         : options_.edge == Edge::replicate ? target.view()
                                                            : Frame{};
    convolve::fill_border(engine_, border, target.view(), inner, edge_bit);

    Convolved result{
        convolve::deliver(engine_, target, std::move(planes), input.image.location()),
        {.counts = {{"pixels", input.image.size()}},
         .seconds = {{"convolve", watch.seconds()}},
         .words = {{"strategy",
                    strategy == ConvolveOptions::Strategy::combine ? "combine" : "per-pixel"}}}};
    convolve::warn_of_unknown_planes(options_.copied_planes, result.planes, result.report);
    return result;
  }

 private:
  void require_fit(const MaskedView& input) const {
    convolve::require_masked_image(input, "the image");
    if (input.image.columns() > margins_.width && input.image.rows() > margins_.height) return;
    fail(Error::Kind::invalid_input, "the image is {} x {} pixels, smaller than the {} x {} kernel",
         input.image.columns(), input.image.rows(), margins_.width + 1, margins_.height + 1);
  }

  OwnedFrame replicated(const Frame& frame) {
    const Region& own = frame.region;
    OwnedFrame grown =
        convolve::allocate_like(engine_, frame,
                                {own.x + margins_.x, own.y + margins_.y, own.width + margins_.width,
                                 own.height + margins_.height});
    convolve::copy_nearest(engine_, frame, grown.view());
    return grown;
  }

  Context context_;
  Engine& engine_;
  ConvolveOptions options_;
  convolve::Convolution convolution_;
  Region margins_;  ///< What the taps add to a region.
};

Convolver::Convolver(const Context& context, const KernelModel& model,
                     const ConvolveOptions& options)
    : plan_(std::make_unique<Plan>(context, model, options)) {}

Convolver::Convolver(Convolver&&) noexcept = default;
Convolver& Convolver::operator=(Convolver&&) noexcept = default;
Convolver::~Convolver() = default;

Convolved Convolver::run(const MaskedView& input, const Progress& progress) {
  const Engine::Scope scope(plan_->engine());
  return plan_->run(input, progress);
}

const ConvolveOptions& Convolver::options() const { return plan_->options(); }

}  // namespace calotype
