#include <gmock/gmock.h>

#include "calotype/interop/dlpack.hpp"
#include "calotype/interop/halide.hpp"
#include "calotype/interop/opencv.hpp"

#include "tests/support/errors.hpp"

namespace calotype {
namespace {

auto refuses(const std::string& words) {
  return test::fails_with(Error::Kind::invalid_input, words);
}

TEST(OpenCvInterop, ARegionOfBgrReadsAsRgbAndGoesBack) {
  cv::Mat whole(5, 7, CV_16UC3, cv::Scalar(1, 2, 3));
  whole.at<cv::Vec3w>(2, 4) = {10, 20, 30};
  const cv::Mat region = whole(cv::Rect(3, 1, 2, 3));
  const Array view = from_opencv(region);
  EXPECT_EQ(view.shape(), (Dims{3, 2, 3}));
  EXPECT_EQ(view.at<std::uint16_t>(1, 1, 0), 30);
  EXPECT_EQ(view.at<std::uint16_t>(1, 1, 2), 10);

  const cv::Mat back = to_opencv(view);
  EXPECT_EQ(back.data, region.data);
  EXPECT_EQ(back.type(), CV_16UC3);
  EXPECT_EQ(back.size(), region.size());
  EXPECT_EQ(back.step[0], whole.step[0]);
}

TEST(OpenCvInterop, KeepsTheMatrixAliveAndLeavesAlphaOut) {
  const Array view = from_opencv(cv::Mat(1, 2, CV_8UC4, cv::Scalar(1, 2, 3, 4)));
  EXPECT_EQ(view.shape(), (Dims{1, 2, 3}));
  EXPECT_EQ(view.at<std::uint8_t>(0, 1, 0), 3);
  EXPECT_TRUE(from_opencv(cv::Mat()).empty());
}

TEST(OpenCvInterop, RefusesWhatAMatrixCannotExpress) {
  const Array grey(DType::f32, {4, 6});
  EXPECT_THAT([&] { to_opencv(grey.transposed()); }, refuses("gaps"));
  EXPECT_THAT([&] { to_opencv(grey.flipped(0)); }, refuses("rising"));
  EXPECT_THAT([] { to_opencv(Array(DType::u8, {2, 2, 3})); }, refuses("BGR"));
  EXPECT_THAT([] { to_opencv(Array(DType::i64, {2, 2})); }, refuses("element type"));
}

TEST(DlpackInterop, ReadsOffsetsPackedStridesAndDevices) {
  std::int16_t data[7] = {0, 1, 2, 3, 4, 5, 6};
  std::int64_t shape[] = {2, 3};
  DLTensor tensor{data, {kDLCPU, 0}, 2, {kDLInt, 16, 1}, shape, nullptr, sizeof data[0]};
  EXPECT_EQ(from_dlpack(tensor).at<std::int16_t>(1, 2), 6);
  tensor.device = {kDLCUDA, 2};
  EXPECT_EQ(from_dlpack(tensor).location(), Location::cuda(2));
  tensor.dtype.code = kDLFloat;
  EXPECT_THAT([&] { from_dlpack(tensor); }, refuses("16 bits"));
}

TEST(DlpackInterop, OwnershipTravelsWithTheTensor) {
  Array array(DType::f64, {2, 5});
  const std::weak_ptr<void> memory = array.owner();
  DLManagedTensor* tensor = to_dlpack(Array(array.transposed(), array.owner()));
  const void* data = std::exchange(array, {}).data();
  EXPECT_EQ(tensor->dl_tensor.dtype.code, kDLFloat);
  EXPECT_EQ(tensor->dl_tensor.dtype.bits, 64);

  array = from_dlpack(tensor);
  EXPECT_EQ(array.data(), data);
  EXPECT_EQ(array.shape(), (Dims{5, 2}));
  EXPECT_EQ(array.strides(), (Dims{1, 5}));
  EXPECT_FALSE(memory.expired());
  array = {};
  EXPECT_TRUE(memory.expired());
}

TEST(HalideInterop, DimensionsAreXThenYThenChannel) {
  const Array image(DType::u16, {4, 6, 3});
  HalideView buffer(image);
  EXPECT_EQ(buffer->type, halide_type_of<std::uint16_t>());
  EXPECT_EQ(buffer->dim[0], halide_dimension_t(0, 6, 3));
  EXPECT_EQ(buffer->dim[1], halide_dimension_t(0, 4, 18));
  EXPECT_EQ(buffer->dim[2], halide_dimension_t(0, 3, 1));

  const View back = from_halide(*buffer);
  EXPECT_EQ(back.data(), image.data());
  EXPECT_EQ(back.shape(), image.shape());
  EXPECT_EQ(back.strides(), image.strides());
}

TEST(HalideInterop, RefusesStaleMemoryAndHugeStrides) {
  const float pixel = 0;
  HalideView buffer(View(&pixel, {1, 1}));
  buffer->set_device_dirty();
  EXPECT_THAT([&] { from_halide(*buffer); }, refuses("stale"));
  EXPECT_THAT([&] { HalideView{View(&pixel, DType::f32, {1, 1}, {1L << 32, 1})}; },
              refuses("32 bits"));
  EXPECT_THAT([&] { HalideView{View(&pixel, {1, 1}, Location::cuda())}; },
              refuses("CUDA interface"));
}

}  // namespace
}  // namespace calotype
