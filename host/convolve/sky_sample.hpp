#pragma once

#include "calotype/array.hpp"

namespace calotype::convolve {

/// What a sample of an image says of the nature of its pixels.
class SkySample {
 public:
  static constexpr int shortest_run = 4;

  /// Some thousands of short runs of an f32 image on any device, as (row, run, pixel).
  static View runs_of(const View& image);
  /// Of those, on the host.
  explicit SkySample(const View& runs);

  /// The image holds so few counts that a zero is as good a value as any.
  bool has_few_counts() const { return 20 * before_zero_ > lit_ && 20 * negative_ < lit_; }
  /// So many equal pixels in a row have a chance of one in a billion.
  int unlikely_run() const;
  /// Noise turns up and down at two pixels in three, and a picture without it at hardly any.
  bool is_noisy() const { return 7 * turns_ > lit_; }

 private:
  /// Runs that start with a finite value other than zero and are not flat; and how many of them
  /// start below zero, go on to a zero, repeat their start, or turn.
  int lit_ = 0;
  int negative_ = 0;
  int before_zero_ = 0;
  int repeats_ = 0;
  int turns_ = 0;
};

}  // namespace calotype::convolve
