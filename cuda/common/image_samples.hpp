// Steps that read a few pixels of an image of any type. Whole images go through common_convert.
#pragma once

#include <cstdint>

#include "calotype/array.hpp"

#include "runtime/host_device.hpp"

namespace calotype {

struct ImageSamples {
  explicit ImageSamples(const View& image)
      : data(image.data()),
        type(image.type()),
        rows(image.rows()),
        columns(image.columns()),
        colours(image.channels() >= 3 ? 3 : 1),
        row_stride(image.strides()[0]),
        column_stride(image.strides()[1]),
        colour_stride(image.strides()[2]) {}

  /// The largest size of the pixel's colours, alpha aside. NaN counts as infinite.
  CALOTYPE_SHARED double level(std::int64_t row, std::int64_t column) const {
    double largest = 0;
    for (int colour = 0; colour < colours; ++colour) {
      const double size =
          abs(element(row * row_stride + column * column_stride + colour * colour_stride));
      largest = std::isnan(size) ? HUGE_VAL : max(largest, size);
    }
    return largest;
  }

  CALOTYPE_SHARED double element(std::int64_t index) const {
    if (type == DType::u8) return static_cast<const std::uint8_t*>(data)[index];
    if (type == DType::i8) return static_cast<const std::int8_t*>(data)[index];
    if (type == DType::u16) return static_cast<const std::uint16_t*>(data)[index];
    if (type == DType::i16) return static_cast<const std::int16_t*>(data)[index];
    if (type == DType::u32) return static_cast<const std::uint32_t*>(data)[index];
    if (type == DType::i32) return static_cast<const std::int32_t*>(data)[index];
    if (type == DType::u64) return static_cast<const std::uint64_t*>(data)[index];
    if (type == DType::i64) return static_cast<const std::int64_t*>(data)[index];
    if (type == DType::f32) return static_cast<const float*>(data)[index];
    return static_cast<const double*>(data)[index];
  }

  const void* data;
  DType type;
  std::int64_t rows;
  std::int64_t columns;
  int colours;
  std::int64_t row_stride;
  std::int64_t column_stride;
  std::int64_t colour_stride;
};

/// A tally of 1 for each cell of the image whose middle pixel is finite and beyond the limit.
struct TallyHighCells {
  static constexpr int cell = 8;

  ImageSamples image;
  double limit;
  std::uint64_t* tallies;

  CALOTYPE_SHARED std::int64_t cells_per_row() const { return (image.columns + cell - 1) / cell; }
  std::int64_t cells() const { return cells_per_row() * ((image.rows + cell - 1) / cell); }

  CALOTYPE_SHARED void operator()(std::int64_t index) const {
    const double level =
        image.level(min(index / cells_per_row() * cell + cell / 2, image.rows - 1),
                    min(index % cells_per_row() * cell + cell / 2, image.columns - 1));
    tallies[index] = static_cast<int>(level > limit && std::isfinite(level));
  }
};

struct RoundToFloat {
  const double* source;
  float* target;

  CALOTYPE_SHARED void operator()(std::int64_t index) const {
    target[index] = static_cast<float>(source[index]);
  }
};

}  // namespace calotype
