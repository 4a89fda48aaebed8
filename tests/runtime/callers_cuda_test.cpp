// Working beside an app's own CUDA context, and calling a raw kernel on its buffers.
#if CALOTYPE_HAS_CUDA

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <gmock/gmock.h>

#include "calotype/edges.hpp"
#include "calotype/kernels/common_convert.h"

#include "host/scenes/texture.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/host_copies.hpp"

namespace calotype::test {
namespace {

template <class... Arguments>
void call_driver(const char* name, Arguments... arguments) {
  void* address = nullptr;
  ASSERT_EQ(cudaGetDriverEntryPointByVersion(name, &address, 11000, cudaEnableDefault),
            cudaSuccess);
  ASSERT_EQ(reinterpret_cast<CUresult (*)(Arguments...)>(address)(arguments...), CUDA_SUCCESS)
      << name;
}

class CallersCuda : public testing::Test {
 protected:
  void SetUp() override {
    if (backends().back() != "cuda") GTEST_SKIP() << "there is no GPU";
  }
};

TEST_F(CallersCuda, AnAppsOwnContextStaysCurrentAndCanLendItsStream) {
  const Array image = scenes::dead_leaves(300, 200);
  EdgeDetector earlier(make_context("cuda"));
  const std::int64_t wanted = earlier.run(image).edgels.rows();

  CUcontext own = nullptr;
  call_driver("cuCtxCreate", &own, 0U, CUdevice{0});
  CUstream stream = nullptr;
  call_driver("cuStreamCreate", &stream, 0U);
  EXPECT_EQ(earlier.run(image).edgels.rows(), wanted);
  EXPECT_EQ(EdgeDetector(Context(Device::cuda(0, stream))).run(image).edgels.rows(), wanted);
  CUcontext current = nullptr;
  call_driver("cuCtxGetCurrent", &current);
  EXPECT_EQ(current, own);

  call_driver("cuCtxDestroy", own);
  EXPECT_EQ(earlier.run(image).edgels.rows(), wanted);
}

TEST_F(CallersCuda, ARawKernelTakesDevicePointers) {
  const Context context(Device::cuda());
  const Array pixel = to_device(context, std::vector<std::uint8_t>{7});
  const Array planes = context.allocate(DType::f32, {64, 256});
  std::array<halide_dimension_t, 3> one{{{0, 1, 1}, {0, 1, 1}, {0, 1, 1}}};
  std::array<halide_dimension_t, 3> many{{{0, 256, 1}, {0, 64, 256}, {0, 1, 0}}};
  halide_buffer_t input{reinterpret_cast<std::uintptr_t>(pixel.data()),
                        nullptr,
                        nullptr,
                        0,
                        halide_type_of<std::uint8_t>(),
                        3,
                        one.data(),
                        nullptr};
  halide_buffer_t output{reinterpret_cast<std::uintptr_t>(planes.data()),
                         nullptr,
                         nullptr,
                         0,
                         halide_type_of<float>(),
                         3,
                         many.data(),
                         nullptr};

  calotype_context* raw = calotype_open_cuda(0, *context.device().stream);
  ASSERT_EQ(calotype_common_convert_u8_to_f32(raw, &input, 0, 0, true, false, false, 0.5, &output),
            0)
      << calotype_last_error();
  EXPECT_THAT(to_vector<float>(context, planes), testing::Each(3.5F));
  EXPECT_NE(calotype_common_convert_u8_to_f32(raw, &output, 0, 0, true, false, false, 1, &output),
            0);
  EXPECT_THAT(calotype_last_error(), testing::HasSubstr("float32"));
  calotype_close(raw);
}

}  // namespace
}  // namespace calotype::test

#endif
