// Runs of one value, zero or below, with which registration fills what a frame did not see. Pixels
// that the mask marks as bad do not count.
#pragma once

#include <cstdint>

#include "cuda/common/atomics.hpp"
#include "cuda/convolve/frame_pixels.hpp"

namespace calotype::convolve {

struct FlatRuns {
  FramePixels frame;  ///< With a sky of 0.
  int width;
  int height;
  /// Fewer in a row may be chance.
  int least_run;

  CALOTYPE_SHARED bool holds(int x, int y) const {
    return x >= 0 && x < width && y >= 0 && y < height;
  }

  /// Of the run from (x, y) on, up to `least_run`.
  CALOTYPE_SHARED int length(int x, int y, int dx, int dy) const {
    const double value = frame.above_sky(x, y);
    int count = 0;
    for (; count < least_run && holds(x, y) && frame.above_sky(x, y) == value; x += dx, y += dy)
      ++count;
    return count;
  }

  CALOTYPE_SHARED bool covers(int x, int y) const {
    if (!holds(x, y) || !(frame.above_sky(x, y) <= 0)) return false;
    return length(x, y, 1, 0) + length(x, y, -1, 0) > least_run ||
           length(x, y, 0, 1) + length(x, y, 0, -1) > least_run;
  }
};

/// Counts the rows and columns, from either end, whose first good pixel lies in a run.
struct FindPadding {
  FlatRuns runs;
  std::uint64_t* found;

  CALOTYPE_SHARED std::int64_t count() const {
    return std::int64_t{2} * (runs.width + runs.height);
  }

  CALOTYPE_SHARED void operator()(std::int64_t index) const {
    const int line = static_cast<int>(index / 2);
    const bool is_row = line < runs.height;
    const int step = index % 2 == 0 ? 1 : -1;
    Pixel at = is_row ? Pixel{step > 0 ? 0 : runs.width - 1, line}
                      : Pixel{line - runs.height, step > 0 ? 0 : runs.height - 1};
    while (runs.holds(at.x, at.y) && std::isnan(runs.frame.above_sky(at.x, at.y)))
      (is_row ? at.x : at.y) += step;
    if (runs.covers(at.x, at.y)) count_up(found);
  }
};

/// Makes NaN of every run in a packed copy of the image, and counts their pixels.
struct BlankPadding {
  static constexpr int stretch = 32;  ///< The pixels of a row for each index.

  FlatRuns runs;
  float* copy;
  std::uint64_t* blanked;

  CALOTYPE_SHARED int across() const { return (runs.width + stretch - 1) / stretch; }
  CALOTYPE_SHARED std::int64_t count() const { return std::int64_t{across()} * runs.height; }

  /// Quicker than `covers`, for the half of a frame without its sky that is negative.
  CALOTYPE_SHARED bool may_be_in_run(int x, int y) const {
    const std::int64_t pitch = runs.frame.image_pitch;
    const float* const pixel = runs.frame.image + y * pitch + x;
    if (x == 0 || y == 0 || x + 1 == runs.width || y + 1 == runs.height) return true;
    return pixel[-1] == *pixel || pixel[1] == *pixel || pixel[-pitch] == *pixel ||
           pixel[pitch] == *pixel;
  }

  CALOTYPE_SHARED void operator()(std::int64_t index) const {
    const int y = static_cast<int>(index / across());
    const int first = static_cast<int>(index % across()) * stretch;
    float* const row = copy + std::int64_t{y} * runs.width;
    int found = 0;
    for (int x = first; x < min(first + stretch, runs.width); ++x) {
      if (!may_be_in_run(x, y) || !runs.covers(x, y)) continue;
      row[x] = static_cast<float>(not_a_number());
      ++found;
    }
    if (found > 0) count_up(blanked, found);
  }
};

}  // namespace calotype::convolve
