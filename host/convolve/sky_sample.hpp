#pragma once

#include "calotype/array.hpp"

namespace calotype::convolve {

/// What a sample of an image says of the nature of its pixels.
class SkySample {
 public:
  /// Some thousands of short runs of an f32 image on any device, as (row, run, pixel).
  static View runs_of(const View& image);
  /// Of those, on the host.
  explicit SkySample(const View& runs);

  /// The image holds so few counts that a zero is as good a value as any.
  bool has_true_zeros() const { return 20 * before_zero_ > lit_; }
  /// Noise turns up and down at two pixels in three, and a picture without it at hardly any.
  bool is_noisy() const { return 7 * turns_ > lit_; }

 private:
  /// Runs that start with a finite value other than zero; and how many go on to a zero, or turn.
  int lit_ = 0;
  int before_zero_ = 0;
  int turns_ = 0;
};

}  // namespace calotype::convolve
