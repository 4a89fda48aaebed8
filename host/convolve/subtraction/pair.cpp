#include "host/convolve/subtraction/pair.hpp"

#include <limits>

#include "cuda/convolve/peak_tile.hpp"
#include "host/convolve/subtraction/plane_stages.hpp"
#include "kernels/convolve.hpp"
#include "runtime/fail.hpp"

namespace calotype::convolve {
namespace {

Region region_of(const MaskedView& frame) {
  return {frame.x0, frame.y0, frame.image.columns(), frame.image.rows()};
}

Region overlap_of(const Region& science, const Region& reference) {
  const Region overlap = science.intersect(reference);
  if (std::min(overlap.width, overlap.height) >= PeakTile::side) return overlap;
  const auto text = [](const Region& region) {
    return fmt::format("{} x {} pixels at ({}, {})", region.width, region.height, region.x,
                       region.y);
  };
  fail(Error::Kind::invalid_input, "the science frame, {}, and the template, {}, {}", text(science),
       text(reference),
       overlap.empty() ? "do not overlap"
                       : fmt::format("overlap by less than {} pixels", PeakTile::side));
}

std::optional<double> saturation_of(DType type) {
  return visit(type, []<class T>(T) -> std::optional<double> {
    if (std::is_floating_point_v<T>) return {};
    return static_cast<double>(std::numeric_limits<T>::max());
  });
}

/// How a frame's own mask becomes its part of the pair's.
class Flagging {
 public:
  /// Adds the planes that it needs to `names`. A bit without a name keeps its number.
  Flagging(const MaskedView& frame, const SubtractOptions& options, MaskPlanes& names)
      : low_(options.min_value),
        high_(options.max_value ? options.max_value : saturation_of(frame.image.type())),
        low_word_(low_ ? 1U << names.add("BAD") : 0),
        high_word_(high_ ? 1U << names.add("SAT") : 0),
        words_(MaskPlanes::max_bits) {
    const int bits = frame.mask.rank() == 0 ? 0 : 8 * static_cast<int>(size_of(frame.mask.type()));
    for (int bit = 0; bit < std::min(bits, MaskPlanes::max_bits); ++bit) {
      const std::string& name = frame.planes.name(bit);
      words_[bit] = 1U << (name.empty() ? bit : names.add(name));
      renumbers_ = renumbers_ || words_[bit] != 1U << bit;
    }
  }

  std::uint32_t possible_bits() const {
    std::uint32_t bits = low_word_ | high_word_;
    for (const std::uint32_t word : words_) bits |= word;
    return bits;
  }

  OwnedFrame apply(Engine& engine, const MaskedView& input, DType mask_type) const {
    OwnedFrame frame = frame_of(engine, input, mask_type);
    if (frame.mask.rank() == 0)
      frame.mask = constant_plane(engine, {frame.region.height, frame.region.width}, mask_type, 0);
    if (!renumbers_ && !low_ && !high_) return frame;

    const Array flagged = engine.allocate(mask_type, frame.image.shape());
    const Array words = engine.copy_to_device(View(words_.data(), {std::ssize(words_)}));
    const GeneratedKernel flag(engine, kernels::convolve_flag, name_of(mask_type));
    flag(KernelBuffer(frame.image), KernelBuffer(frame.mask), KernelBuffer(words),
         static_cast<float>(low_.value_or(0)), static_cast<float>(high_.value_or(0)), low_word_,
         high_word_, KernelBuffer(flagged));
    frame.mask = flagged;
    return frame;
  }

 private:
  std::optional<double> low_;
  std::optional<double> high_;
  std::uint32_t low_word_;
  std::uint32_t high_word_;
  std::vector<std::uint32_t> words_;
  bool renumbers_ = false;
};

}  // namespace

FramePixels Pair::pixels_of(const Exposure& exposure, const Region& window) const {
  const Frame frame = exposure.planes.view().window(window);
  return {frame.image.pointer<float>(),
          static_cast<const float*>(frame.variance.data()),
          frame.mask.data(),
          frame.image.strides()[0],
          frame.variance.strides()[0],
          frame.mask.strides()[0],
          frame.mask.type() == DType::u32,
          bad,
          exposure.sky,
          exposure.blank_size()};
}

Pair pair_up(Engine& engine, const MaskedView& science, const MaskedView& reference,
             const SubtractOptions& options) {
  require_masked_image(science, "the science frame");
  require_masked_image(reference, "the template");
  Pair pair;
  pair.overlap = overlap_of(region_of(science), region_of(reference));

  pair.names = science.planes;
  const Flagging science_flags(science, options, pair.names);
  const Flagging reference_flags(reference, options, pair.names);
  pair.no_data = 1U << pair.names.add("NO_DATA");
  if (options.mask_mode == SubtractOptions::MaskMode::weighted) {
    pair.touched = 1U << pair.names.add("TOUCHED");
  }
  pair.bad = pair.names.bits(options.bad_planes) | pair.no_data;
  pair.copied = pair.names.bits(options.copied_planes);

  const DType mask_type =
      mask_type_for(science.mask, science_flags.possible_bits() | reference_flags.possible_bits() |
                                      pair.no_data | pair.touched);
  pair.science.planes = science_flags.apply(engine, science, mask_type);
  pair.reference.planes = reference_flags.apply(engine, reference, mask_type);
  return pair;
}

void model_missing_variances(Engine& engine, Pair& pair, Report& report) {
  for (Exposure* exposure : {&pair.science, &pair.reference}) {
    OwnedFrame& planes = exposure->planes;
    if (planes.variance.rank() != 0) continue;
    planes.variance = constant_plane(engine, {planes.region.height, planes.region.width},
                                     DType::f32, exposure->noise * exposure->noise);
    report.warnings.push_back(fmt::format(
        "The {} has no variance, so that of its sky stands in: errors on bright sources are too "
        "small.",
        pair.name_of(*exposure)));
  }
}

}  // namespace calotype::convolve
