#include "calotype/array.hpp"

#include <gmock/gmock.h>

#include <numeric>

#include "calotype/edges.hpp"

#include "runtime/pack.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/seeded_property.hpp"

namespace calotype::test {
namespace {

using enum Error::Kind;
using testing::ElementsAre;

TEST(View, SlicesFlipsAndTransposesWithoutCopying) {
  const std::array values{0, 1, 2, 3, 4, 5};
  const View view(values.data(), {2, 3});
  EXPECT_EQ(view.type(), DType::i32);
  EXPECT_EQ(view.slice(1, 1, 3).at<int>(1, 0), 4);
  EXPECT_EQ(view.flipped(1).at<int>(1, 0), 5);
  EXPECT_EQ(view.transposed().at<int>(2, 0), 2);
  EXPECT_THAT(view.slice(0, 1, 2).span<int>(), ElementsAre(3, 4, 5));
}

TEST(View, RefusesWrongUse) {
  const std::array<float, 6> values{};
  const View view(values.data(), {2, 3});
  EXPECT_THAT([&] { view.span<double>(); }, fails_with(invalid_input, "holds f32, not f64"));
  EXPECT_THAT([&] { view.span<Edgel>(); }, fails_with(invalid_input, "records"));
  EXPECT_THAT([&] { view.transposed().span<float>(); }, fails_with(invalid_input, "gaps"));
  EXPECT_THAT([&] { view.slice(1, 2, 4); }, fails_with(invalid_input, "outside"));
  EXPECT_THAT([&] { View(values.data(), {6}, Location::cuda()).span<float>(); },
              fails_with(invalid_input, "GPU"));
  EXPECT_THAT([] { Array(DType::f64, {1L << 40, 1L << 40}); }, fails_with(invalid_input, "shape"));
}

TEST(Device, ParsesItsNames) {
  EXPECT_EQ(Device::parse("cuda:12").name(), "cuda:12");
  EXPECT_EQ(Device::parse("cuda").name(), "cuda:0");
  for (const char* name : {"gpu", "cuda:", "cuda:-1", "cuda:1x", ""}) {
    EXPECT_THAT([&] { Device::parse(name); }, fails_with(invalid_option, "cpu, cuda or cuda:N"));
  }
  EXPECT_THAT([] { Context(Device::cuda(99)); }, fails_with(device, "cannot use cuda:99"));
}

class Copies : public OnEachBackend {};
CALOTYPE_ON_EACH_BACKEND(Copies);

TEST_P(Copies, AnyViewSurvivesTheTripToTheDeviceAndBack) {
  check_seeded(30, [&] {
    const Array array(DType::i32, {*rc::gen::inRange(1, 900), *rc::gen::inRange(2, 900), 3});
    std::iota(array.span<int>().begin(), array.span<int>().end(), 0);
    const int axis = *rc::gen::inRange(0, 3);
    const bool transpose = *rc::gen::arbitrary<bool>();
    const auto changed = [&](const View& view) {
      const View part = view.slice(1, 1, view.columns()).flipped(axis);
      return transpose ? part.transposed() : part;
    };
    const View wanted = changed(array);
    for (const Array& copy : {context.copy_to_host(context.copy_to_device(wanted)),
                              context.copy_to_host(changed(context.copy_to_device(array)))}) {
      RC_ASSERT(copy.shape() == wanted.shape());
      std::int64_t wrong = 0;
      const int* value = copy.pointer<int>();
      for (int y = 0; y < wanted.rows(); ++y) {
        for (int x = 0; x < 3 * wanted.columns(); ++x)
          wrong += *value++ != wanted.at<int>(y, x / 3, x % 3);
      }
      RC_ASSERT(wrong == 0);
    }
  });
}

TEST(Packing, ForAGpuWritesEachByteAndNoOtherAtAnyAlignment) {
  ThreadPool threads(2);
  check_seeded(50, [&] {
    const Array array(DType::u8, {*rc::gen::inRange(1, 90), *rc::gen::inRange(2, 3000)});
    std::iota(array.span<std::uint8_t>().begin(), array.span<std::uint8_t>().end(), 0);
    const View source = array.slice(1, *rc::gen::inRange(0, 2), array.columns());
    const int offset = *rc::gen::inRange(0, 64);
    std::vector<std::uint8_t> packed(source.size() + 128, 7);
    std::vector<std::uint8_t> wanted = packed;
    for (std::int64_t index = 0; index < source.size(); ++index) {
      wanted[offset + index] =
          source.at<std::uint8_t>(index / source.columns(), index % source.columns());
    }
    pack(source, &packed[offset], threads, NextReader::gpu);
    RC_ASSERT(bool{packed == wanted});
  });
}

TEST_P(Copies, RunningOutOfMemoryIsAnErrorThatTheContextSurvives) {
  EXPECT_THAT([&] { context.allocate(DType::u8, {1L << 50}); },
              fails_with(out_of_memory, "out of"));
  EXPECT_EQ(context.allocate(DType::u8, {100}).size(), 100);
}

TEST_P(Copies, DataOnAnotherGpuIsRefused) {
  const float value = 0;
  EXPECT_THAT([&] { context.copy_to_host(View(&value, {1}, Location::cuda(7))); },
              fails_with(invalid_input, "cuda:7"));
}

}  // namespace
}  // namespace calotype::test
