#include "host/edges/masking.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "tests/edges/synthetic_edgels.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/host_copies.hpp"

namespace calotype::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

class MaskingTest : public OnEachBackend {
 protected:
  /// The x of the edgels that pass a mask on the device.
  std::vector<float> kept_xs(const Edgels& edgels, const View& mask) {
    const edges::MaskedEdgels kept = masker.run(to_device(context, in_float(edgels)), {}, mask);
    EXPECT_TRUE(kept.curvature_shifts.empty());
    std::vector<float> xs;
    for (const Edgel& edgel : to_vector<Edgel>(context, kept.edgels)) xs.push_back(edgel.x);
    return xs;
  }

  template <class T>
  Array mask_of(const std::vector<T>& values, const Dims& shape) {
    return context.copy_to_device(View(values.data(), shape));
  }

  edges::EdgelMasker masker{context.engine()};
  const Edgels along_row = edgels_on_arc({0, 0, 0, 5}, 0, 1, 3);
};
CALOTYPE_ON_EACH_BACKEND(MaskingTest);

TEST_P(MaskingTest, KeepsEdgelsAndShiftsInOrderUnderAStridedMask) {
  constexpr int side = 40;
  std::vector<std::int16_t> pixels(side * side);
  for (int at = 0; at < side * side; ++at) pixels[at] = at % 7 < 3 ? -256 : 0;
  const Array stored = mask_of(pixels, {side, side});
  const View host = View(pixels.data(), {side, side}).transposed().flipped(0);

  const Edgels edgels = tangled_edgels(1, 1000, side);
  std::vector<double> shifts;
  std::vector<double> expected;
  const auto nearest = [](double at) { return std::clamp<int>(std::floor(at + 0.5), 0, side - 1); };
  for (const auto& edgel : edgels) {
    shifts.push_back(edgel.theta);
    if (host.at<std::int16_t>(nearest(edgel.y), nearest(edgel.x)) != 0) {
      expected.push_back(edgel.theta);
    }
  }

  const edges::MaskedEdgels kept = masker.run(
      to_device(context, edgels), to_device(context, shifts), stored.transposed().flipped(0));
  EXPECT_EQ(to_vector<double>(context, kept.curvature_shifts), expected);
  EXPECT_EQ(to_vector<double>(context, kept.edgels.slice(1, 2, 3)), expected);
}

TEST_P(MaskingTest, ReadsEveryType) {
  for (int type = 0; type <= static_cast<int>(DType::f64); ++type) {
    visit(static_cast<DType>(type), [&]<class T>(T zero) {
      const std::vector<T> pixels{std::numeric_limits<T>::max(), static_cast<T>(-zero), 1};
      EXPECT_THAT(kept_xs(along_row, mask_of(pixels, {1, 3})), ElementsAre(0, 2)) << type;
    });
  }
}

TEST_P(MaskingTest, AnyColourCountsButNotAlpha) {
  const std::vector<std::uint8_t> rgba{0, 0, 0, 9, 0, 0, 9, 0, 9, 0, 0, 0};
  EXPECT_THAT(kept_xs(along_row, mask_of(rgba, {1, 3, 4})), ElementsAre(1, 2));
  const std::vector<std::uint8_t> grey_alpha{0, 9, 9, 0, 0, 0};
  EXPECT_THAT(kept_xs(along_row, mask_of(grey_alpha, {1, 3, 2})), ElementsAre(1));
}

TEST_P(MaskingTest, RoundsHalvesUpClampsAndDropsWhatIsNotFinite) {
  const Edgels edgels{{0.25, 0, 0, 5}, {0.5, 0, 0, 5}, {0x1p100, -9, 0, 5}, {NAN, 0, 0, 5}};
  EXPECT_THAT(kept_xs(edgels, mask_of<std::uint8_t>({0, 1}, {1, 2})), ElementsAre(0.5, 0x1p100));
}

TEST_P(MaskingTest, MayKeepNothing) {
  EXPECT_THAT(kept_xs({}, mask_of<float>({1}, {1, 1})), IsEmpty());
  EXPECT_THAT(kept_xs(along_row, mask_of<float>({0}, {1, 1})), IsEmpty());
}

TEST_P(MaskingTest, RefusesAnEmptyMask) {
  EXPECT_THAT([&] { kept_xs(along_row, {}); }, fails_with(Error::Kind::invalid_input, "mask"));
}

}  // namespace
}  // namespace calotype::test
