// View to and from cv::Mat, without a copy. The app supplies OpenCV.
#pragma once

#include <opencv2/core.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>

#include "calotype/array.hpp"
#include "calotype/error.hpp"

namespace calotype {
namespace detail {

/// The element types of CV_8U to CV_64F, in their order.
inline constexpr std::array opencv_depths{DType::u8,  DType::i8,  DType::u16, DType::i16,
                                          DType::i32, DType::f32, DType::f64};

}  // namespace detail

/// The matrix's pixels, which the result keeps alive if the matrix owned them. BGR reads as RGB,
/// through a negative stride; so does BGRA, whose alpha is left out.
inline Array from_opencv(const cv::Mat& mat) {
  if (mat.dims > 2 || mat.depth() >= std::ssize(detail::opencv_depths)) {
    throw Error(Error::Kind::invalid_input,
                "a cv::Mat must have two dimensions, and elements other than half floats");
  }
  const DType type = detail::opencv_depths[mat.depth()];
  const auto row_stride = static_cast<std::int64_t>(mat.step1());
  const int channels = mat.channels();
  View view = channels == 1
                  ? View(mat.data, type, {mat.rows, mat.cols}, {row_stride, 1})
                  : View(mat.data, type, {mat.rows, mat.cols, channels}, {row_stride, channels, 1});
  if (channels == 3 || channels == 4) view = view.slice(2, 0, 3).flipped(2);
  return {view, std::make_shared<cv::Mat>(mat)};
}

/// A matrix on the view's memory, which must outlive it. Colour must lie in memory as BGR, as it
/// does after from_opencv; `rgb.flipped(2)` hands over packed RGB as it stands.
inline cv::Mat to_opencv(const View& view) {
  const auto require = [](bool holds, const char* need) {
    if (!holds) throw Error(Error::Kind::invalid_input, std::string("a cv::Mat needs ") + need);
  };
  const auto* depth = std::ranges::find(detail::opencv_depths, view.type());
  require(depth != detail::opencv_depths.end(), "an element type other than u32, u64 and i64");
  require(view.location().is_host(), "host memory");
  require(view.rank() <= 3 && view.channels() <= 3, "at most three axes and three channels");
  require(std::max(view.rows(), view.columns()) <= std::numeric_limits<int>::max(),
          "fewer than 2^31 rows and columns");
  if (view.empty()) return {};

  const View stored = view.channels() == 3 ? view.flipped(2) : view;
  require(stored.slice(0, 0, 1).is_packed(), "rows without gaps, and colour stored as BGR");
  const std::int64_t row_size = view.columns() * view.channels();
  const std::int64_t row_stride = view.rows() > 1 ? view.strides()[0] : row_size;
  require(row_stride >= row_size, "rows in rising order");
  const auto type = static_cast<int>(depth - detail::opencv_depths.begin());
  return {static_cast<int>(view.rows()), static_cast<int>(view.columns()),
          CV_MAKETYPE(type, static_cast<int>(view.channels())), stored.data(),
          row_stride * size_of(view.type())};
}

}  // namespace calotype
