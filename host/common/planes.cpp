#include "host/common/planes.hpp"

#include "generators/common/layout.hpp"
#include "kernels/common.hpp"
#include "runtime/fail.hpp"

namespace calotype {

void require_image(const View& image, std::string_view what) {
  if (image.rank() < 2 || image.rank() > 3 || image.channels() < 1 || image.channels() > 4) {
    fail(Error::Kind::invalid_input,
         "{} must be rows x columns, or rows x columns x 1 to 4 channels, but its shape is ({})",
         what, image.shape().text());
  }
  if (image.empty() || image.rows() > max_image_side || image.columns() > max_image_side) {
    fail(Error::Kind::invalid_input, "{} is {} x {} pixels, but a side must have from 1 to {}",
         what, image.columns(), image.rows(), max_image_side);
  }
}

void require_size(const View& image, std::string_view what, std::int64_t width, std::int64_t height,
                  std::string_view other) {
  require_image(image, what);
  if (image.columns() != width || image.rows() != height) {
    fail(Error::Kind::invalid_input, "{} is {} x {} pixels, but {} is {} x {}", what,
         image.columns(), image.rows(), other, width, height);
  }
}

std::int64_t PlaneShape::pitch() const {
  // An odd multiple, or the rows of a column would compete for a few sets of the cache.
  return (round_up(columns, layout::row_alignment) / layout::row_alignment | 1) *
         layout::row_alignment;
}

View PlaneShape::over(const View& memory) const {
  return {memory.data(),
          memory.type(),
          {planes, rows, columns},
          {rows * pitch(), pitch(), 1},
          memory.location()};
}

PlaneConverter::PlaneConverter(Engine& engine, DType from, DType to, const Rules& rules)
    : kernel_(engine, kernels::common_convert, fmt::format("{}_to_{}", name_of(from), name_of(to))),
      rules_(rules) {}

void PlaneConverter::operator()(const View& image, std::int64_t left, std::int64_t top,
                                const View& planes) const {
  const Dims& strides = image.strides();
  const View channels(image.data(), image.type(), {image.rows(), image.columns(), image.channels()},
                      {strides[0], strides[1], strides[2]}, image.location());
  const bool luma = planes.shape()[0] == 1 && image.channels() >= 3;
  kernel_(KernelBuffer(channels), static_cast<int>(left), static_cast<int>(top), rules_.mirror,
          luma, rules_.round_luma, rules_.scale, KernelBuffer(planes));
}

}  // namespace calotype
