#pragma once

#include <optional>

#include "calotype/subtract.hpp"

#include "host/convolve/subtraction/linear_algebra.hpp"
#include "host/convolve/subtraction/seeing.hpp"

namespace calotype::convolve {

/// The filter that makes the noise of target - kernel * convolved white. Its response is
///   phi(f) = sqrt((v_target + v_convolved s^2) / (v_target + v_convolved |k(f)|^2)),
/// with k the transform of the kernel at one position and s its sum, so it keeps the flux.
class Whitening {
 public:
  Whitening(const KernelModel& kernel, double x, double y, double target_variance,
            double convolved_variance);

  /// The smallest filter, in size and then in rank, whose response is everywhere within 1% of phi.
  /// A single tap if the noise is that white already.
  KernelModel filter() const;

  /// The factors by which the filter changes each frame's part of the variance.
  double target_gain() const { return taps_.squaredNorm(); }
  double matched_gain(const KernelModel& kernel, double x, double y) const;

 private:
  Matrix power_spectrum(const Matrix& taps) const;
  Matrix response_of(const Matrix& even_taps) const;
  Matrix taps_with(const Matrix& response) const;

  /// Of a real filter, half of the plane of frequencies tells all: 0 to reach_ down, and -reach_ to
  /// reach_ across. The tables have a row for each frequency and a column for each offset.
  int reach_;
  Matrix cosines_;
  Matrix sines_;
  Vector row_weights_;  ///< How often each row of a half plane occurs in the whole.
  Matrix taps_;
  Matrix response_;
};

/// For the kernel at the centre of the overlap. None if the noise is white enough as it is.
std::optional<Whitening> plan_whitening(const Region& overlap, const KernelFit& fit,
                                        const Seeing& seeing, Report& report);

}  // namespace calotype::convolve
