#pragma once

#include <cstdint>

#include "cuda/common/atomics.hpp"
#include "cuda/convolve/frame_pixels.hpp"

namespace calotype::convolve {

/// Follows a row or a column inwards from the border, over zeros and bad pixels, and counts the
/// zeros if they are many. Lines come in four groups: from the left, the right, the top and the
/// bottom.
struct FindPadding {
  /// Fewer in a row may be chance.
  static constexpr int least_run = 8;

  FramePixels frame;
  int width;
  int height;
  std::uint64_t* zeros;
  int first_line = 0;
  /// If not null, a packed copy of the image, in which those zeros become NaN. Each then counts
  /// once.
  float* blanked = nullptr;

  CALOTYPE_SHARED void operator()(std::int64_t index) const {
    const int line = first_line + static_cast<int>(index);
    const bool is_row = line < 2 * height;
    const int lines = is_row ? height : width;
    const int length = is_row ? width : height;
    const int number = is_row ? line : line - 2 * height;
    const auto pixel = [&](int step) {
      const int along = number < lines ? step : length - 1 - step;
      return is_row ? Pixel{along, number % lines} : Pixel{number % lines, along};
    };
    const auto value = [&](int step) { return frame.above_sky(pixel(step).x, pixel(step).y); };

    int run = 0;
    int found = 0;
    for (; run < length && !(abs(value(run)) > 0); ++run) found += int{value(run) == 0};
    if (found < least_run) return;
    for (int step = 0; blanked != nullptr && step < run; ++step) {
      if (value(step) != 0) continue;
      float& target = blanked[std::int64_t{pixel(step).y} * width + pixel(step).x];
      found -= int{target != 0};
      target = static_cast<float>(not_a_number());
    }
    count_up(zeros, found);
  }
};

}  // namespace calotype::convolve
