#pragma once

#include <optional>

#include "calotype/subtract.hpp"

#include "host/convolve/subtraction/pair.hpp"
#include "host/convolve/subtraction/plane_stages.hpp"
#include "host/convolve/subtraction/surfaces.hpp"
#include "host/convolve/subtraction/whitening.hpp"

namespace calotype::convolve {

/// Applies a fit to the whole of a pair. It refers to all that it is given.
class Differencer {
 public:
  Differencer(Engine& engine, const Pair& pair, const KernelFit& fit,
              const std::optional<Whitening>& whitening, const SubtractOptions& options,
              bool keep_matched);

  /// With a whitening, the variance is already that of the filtered image: `decorrelate` must
  /// follow.
  void subtract(const Progress& progress);
  /// Bad pixels and those beyond the edge count as 0, the expected difference, and themselves stay
  /// as they are. So no pixel is lost to the filter, and no mask grows.
  void decorrelate(const Progress& progress);

  /// Over the science frame.
  const OwnedFrame& difference() const { return difference_; }
  const Array& matched() const { return matched_->pixels; }

 private:
  /// One use of generators/convolve/difference.cpp, on the convolved planes in difference_.
  struct Pass {
    OwnedFrame target;
    Surfaces surfaces;
    float target_gain;
    View image;  ///< Where the result goes. Its variance and mask replace the convolved ones.
    Array polynomials = {};
  };

  Surfaces with_background() const;
  Pass matching_pass() const;
  Pass subtracting_pass() const;
  Plane weigh_bad_pixels(const Frame& source) const;
  void run(const Pass& pass, const Plane& leak, const Region& band) const;

  Engine& engine_;
  const Pair& pair_;
  const KernelFit& fit_;
  const std::optional<Whitening>& whitening_;
  const SubtractOptions& options_;
  Region covered_;  ///< Where both frames have all that a pixel needs.
  OwnedFrame difference_;
  GeneratedKernel kernel_;
  Plane zeros_;
  std::optional<Plane> matched_;
  std::optional<Plane> good_;  ///< What the whitening filter reads.
};

}  // namespace calotype::convolve
