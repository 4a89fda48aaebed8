// Steps on the few pixels and numbers round a convolution.
#pragma once

#include <cstdint>

#include "calotype/array.hpp"

#include "cuda/common/image_samples.hpp"
#include "runtime/host_device.hpp"

namespace calotype::convolve {

/// A plane whose adjacent pixels are adjacent in memory. An absent one has no data.
template <class T>
struct Rows {
  explicit Rows(const View& plane)
      : data(static_cast<T*>(plane.data())), pitch(plane.strides()[0]) {}

  CALOTYPE_SHARED T& operator()(std::int64_t x, std::int64_t y) const {
    return data[y * pitch + x];
  }

  T* data;
  std::int64_t pitch;
};

/// Fixes one variable of polynomials in two: entry k at position n is the sum over q of
/// terms[k][q] v_n^q. The table is laid out as [n / lanes][k][n % lanes].
struct Collapse {
  const double* terms;
  int powers;
  std::uint32_t entries;
  std::uint32_t lanes;
  double first;  ///< v_0.
  double step;
  float* table;

  CALOTYPE_SHARED void operator()(std::int64_t index) const {
    const std::uint32_t line = static_cast<std::uint32_t>(index) / lanes;
    const std::uint32_t position =
        line / entries * lanes + static_cast<std::uint32_t>(index) % lanes;
    const double v = first + step * position;
    const double* const own = terms + std::int64_t{line % entries} * powers;
    double value = own[powers - 1];
    for (int q = powers - 2; q >= 0; --q) value = value * v + own[q];
    table[index] = static_cast<float>(value);
  }
};

/// target(x, y) = the pixel of the source that is nearest to (x + left, y + top), converted.
template <class T>
struct CopyWindow {
  ImageSamples source;
  std::int64_t left;
  std::int64_t top;
  std::int64_t width;
  Rows<T> target;

  CALOTYPE_SHARED void operator()(std::int64_t index) const {
    const std::int64_t x = index % width;
    const std::int64_t y = index / width;
    const std::int64_t column = min(max(x + left, std::int64_t{0}), source.columns - 1);
    const std::int64_t row = min(max(y + top, std::int64_t{0}), source.rows - 1);
    const double value = source.element(row * source.row_stride + column * source.column_stride);
    if constexpr (std::is_integral_v<T>) {
      // A negative word keeps its own bits, and gains none.
      const std::int64_t own = source.type == DType::i8    ? 0xFF
                               : source.type == DType::i16 ? 0xFFFF
                                                           : 0xFFFFFFFF;
      target(x, y) = static_cast<T>(static_cast<std::int64_t>(value) & own);
    } else {
      target(x, y) = static_cast<T>(value);
    }
  }
};

/// The pixels of a frame that lie outside a rectangle within it: above, below, and then beside it.
struct Border {
  struct Pixel {
    int x;
    int y;
  };

  int width;
  int height;
  int left;
  int top;
  int inner_width;
  int inner_height;

  std::int64_t size() const {
    return std::int64_t{width} * height - std::int64_t{inner_width} * inner_height;
  }

  CALOTYPE_SHARED Pixel operator[](std::int64_t position) const {
    const auto index = static_cast<int>(position);
    const int in_whole_rows = (height - inner_height) * width;
    if (index < in_whole_rows) {
      const int row = index / width;
      return {index % width, row < top ? row : row + inner_height};
    }
    const int column = (index - in_whole_rows) % (width - inner_width);
    return {column < left ? column : column + inner_width,
            top + (index - in_whole_rows) / (width - inner_width)};
  }
};

template <class Word>
struct Planes {
  Rows<float> image;
  Rows<float> variance;
  Rows<Word> mask;
};

/// Gives the border the pixels of `source`, or blanks if it has none, and sets `bits` there.
template <class Word>
struct FillBorder {
  Border border;
  Planes<Word> source;
  Planes<Word> target;
  Word bits;

  CALOTYPE_SHARED void operator()(std::int64_t index) const {
    const auto [x, y] = border[index];
    target.image(x, y) = source.image.data != nullptr ? source.image(x, y) : NAN;
    if (target.variance.data != nullptr) {
      target.variance(x, y) = source.variance.data != nullptr ? source.variance(x, y) : INFINITY;
    }
    target.mask(x, y) = bits | (source.mask.data != nullptr ? source.mask(x, y) : 0);
  }
};

}  // namespace calotype::convolve
