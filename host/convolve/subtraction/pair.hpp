#pragma once

#include <algorithm>
#include <cstdint>

#include "calotype/subtract.hpp"

#include "cuda/convolve/frame_pixels.hpp"
#include "host/convolve/frames.hpp"

namespace calotype::convolve {

struct Exposure {
  OwnedFrame planes;
  /// Typical of the overlap. The survey measures them.
  double sky = 0;
  double noise = 0;

  /// Files mark blanks with values such as -1e30, far beyond any count and any range that a float
  /// could hold with this noise. Below 2^120, no filter overflows either.
  float blank_size() const {
    constexpr double most = 0x1p120;
    return static_cast<float>(noise > 0 ? std::clamp(1e9 * noise, 1e10, most) : most);
  }
};

/// Two frames on the engine's device, with masks of one type and one numbering.
struct Pair {
  Exposure science;
  Exposure reference;
  Region overlap;

  MaskPlanes names;
  std::uint32_t bad = 0;
  std::uint32_t copied = 0;
  std::uint32_t no_data = 0;
  std::uint32_t touched = 0;  ///< None unless masks are spread by weight.

  const Exposure& convolved(bool is_science) const { return is_science ? science : reference; }
  const Exposure& target(bool convolve_science) const { return convolved(!convolve_science); }
  /// One of the two, from the corner of the overlap.
  FramePixels pixels_of(const Exposure& exposure) const { return pixels_of(exposure, overlap); }
  FramePixels pixels_of(const Exposure& exposure, const Region& window) const;
  const char* name_of(const Exposure& exposure) const {
    return &exposure == &science ? "science frame" : "template";
  }
};

/// The science frame's mask planes keep their bits. Throws unless the frames overlap.
Pair pair_up(Engine& engine, const MaskedView& science, const MaskedView& reference,
             const SubtractOptions& options);

/// Gives a frame without a variance the square of its noise.
void model_missing_variances(Engine& engine, Pair& pair, Report& report);

}  // namespace calotype::convolve
