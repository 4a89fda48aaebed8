// The greedy loop of CLEAN, on a list of the brightest points of every scale. A component changes
// the list through cross terms, so no image is touched until the batch ends.
#pragma once

#include <cstdint>

#include "cuda/common/image_samples.hpp"
#include "runtime/gpu.hpp"
#include "runtime/host_device.hpp"

namespace calotype::clean {

/// Eight points along a row of a scale's lattice. The list is ordered by scale, y and x, so of
/// equal scores the first entry wins on every device.
struct alignas(16) Segment {
  static constexpr int points = 8;

  std::int32_t x;  ///< Of the first point, in pixels.
  std::int32_t y;
  std::int32_t scale;
  std::int32_t shift;  ///< The points are 2^shift pixels apart.
};

/// PSF * kernel * kernel for a pair of scales, at the finer of their lattices.
struct alignas(16) CrossTerm {
  const float* first;
  std::int32_t width;
  std::int32_t height;
  std::int32_t pitch;
  std::int32_t centre_x;
  std::int32_t centre_y;
  std::int32_t shift;

  CALOTYPE_SHARED int column(int dx) const { return (dx >> shift) + centre_x; }
  CALOTYPE_SHARED int row(int dy) const { return (dy >> shift) + centre_y; }
  CALOTYPE_SHARED float at(int dx, int dy) const {
    const bool inside = static_cast<unsigned>(column(dx)) < static_cast<unsigned>(width) &&
                        static_cast<unsigned>(row(dy)) < static_cast<unsigned>(height);
    return inside ? first[std::int64_t{row(dy)} * pitch + column(dx)] : 0.0F;
  }
};

struct Pick {
  std::int32_t entry;
  float score;
};

struct LoopEnd {
  enum class Cause : std::int32_t { level, iterations, negative, rising };

  std::int32_t iterations;
  Cause cause;
  float score;  ///< The highest that is left.
};

struct ComponentLoop {
  const Segment* segments;
  int entries;  ///< Eight for each segment.
  int channels;
  int scales;
  float* values;           ///< [channel][entry]
  const float* weights;    ///< [entry]
  const CrossTerm* terms;  ///< [channel][the component's scale][the entry's scale]
  const float* gains;      ///< [channel][scale]
  float level;
  int most_iterations;
  bool only_positive;
  bool stops_at_negative;

  LoopEnd* end;
  Pick* picks;    ///< [iteration]
  float* fluxes;  ///< [iteration][channel]

  CALOTYPE_SHARED float score(float sum, float weight) const {
    return weight * (only_positive ? sum : abs(sum));
  }

  CALOTYPE_SHARED float flux(int channel, int entry, int scale) const {
    return gains[channel * scales + scale] * values[std::int64_t{channel} * entries + entry];
  }

  /// Over the channels.
  CALOTYPE_SHARED float sum_at(int entry) const {
    float sum = 0;
    for (std::int64_t channel = 0; channel < channels; ++channel)
      sum += values[channel * entries + entry];
    return sum;
  }

  /// Whether the best entry, which has this sum, ends the batch, and if so why. `lowest` is the
  /// least score so far.
  CALOTYPE_SHARED bool ends(int iteration, Pick best, float sum, float lowest,
                            LoopEnd& result) const {
    using Cause = LoopEnd::Cause;
    const auto because = [&](Cause cause) __attribute__((always_inline)) {
      result = {iteration, cause, best.score};
      return true;
    };
    if (!(best.score <= 2 * lowest)) return because(Cause::rising);
    if (best.score < level || best.score <= 0) return because(Cause::level);
    if (iteration == most_iterations) return because(Cause::iterations);
    return stops_at_negative && sum < 0 && because(Cause::negative);
  }
};

/// A scale's residual and weights, at the points of its lattice.
struct Lattice {
  const float* values;
  const float* weights;
  std::int64_t channel_pitch;
  std::int64_t value_pitch;
  std::int64_t width;
};

struct FillList {
  const Segment* segments;
  const Lattice* lattices;
  std::int64_t entries;
  int channels;
  float* values;
  float* weights;

  CALOTYPE_SHARED void operator()(std::int64_t entry) const {
    const Segment segment = segments[entry / Segment::points];
    const Lattice& lattice = lattices[segment.scale];
    const std::int64_t x = (segment.x >> segment.shift) + entry % Segment::points;
    const std::int64_t y = segment.y >> segment.shift;
    const bool inside = x < lattice.width;
    weights[entry] = inside ? lattice.weights[y * lattice.width + x] : 0;
    for (int channel = 0; channel < channels; ++channel) {
      const float value =
          inside ? lattice.values[channel * lattice.channel_pitch + y * lattice.value_pitch + x]
                 : 0;
      values[channel * entries + entry] = abs(value) <= 3.4e38F ? value : 0;
    }
  }
};

/// Copies the weights at some points of a lattice.
struct KeepWeights {
  const std::int64_t* points;
  const float* source;
  float* target;

  CALOTYPE_SHARED void operator()(std::int64_t index) const {
    target[points[index]] = source[points[index]];
  }
};

/// Every `step`-th pixel of an image of any type, in raster order.
struct SamplePixels {
  ImageSamples image;
  std::int64_t step;
  float* target;

  CALOTYPE_SHARED void operator()(std::int64_t index) const {
    const std::int64_t pixel = index * step;
    target[index] = static_cast<float>(image.element(pixel / image.columns * image.row_stride +
                                                     pixel % image.columns * image.column_stride));
  }
};

/// Queues the whole batch.
void launch_loop(Gpu& device, int threads, const ComponentLoop& loop);

}  // namespace calotype::clean
