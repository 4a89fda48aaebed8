#include "calotype/strain.hpp"

#include "tests/dic/checks.hpp"
#include "tests/support/errors.hpp"

namespace calotype::test {
namespace {

using Measure = StrainOptions::Measure;

DicField field_of(const scenes::Motion& motion, int columns, int rows) {
  DicField field{DicGrid{900, 500, 6, columns, rows}, Array(DType::f32, {columns * rows, 11}),
                 Array(DType::u8, {columns * rows})};
  for (int index = 0; DicPoint& point : field.points.span<DicPoint>()) {
    const int row = index / columns;
    point = {};
    point.x = 900 + 6 * (index++ % columns);
    point.y = 500 + 6 * row;
    point.u = motion({point.x, point.y}).x;
    point.v = motion({point.x, point.y}).y;
  }
  std::ranges::fill(field.status.span<std::uint8_t>(), 0);
  return field;
}

/// By 30% along x, and then a turn.
scenes::Motion stretch_and_turn(double degrees) {
  return [turn = scenes::rigid_motion({950, 550}, degrees)](Point2 place) {
    const double more = 0.3 * (place.x - 950);
    const Point2 turned = turn({place.x + more, place.y});
    return Point2{more + turned.x, turned.y};
  };
}

class Straining : public OnEachBackend {
 protected:
  std::vector<StrainPoint> strains(const DicField& field, const StrainOptions& options) {
    const StrainField result = StrainCalculator(context, options).run(field);
    const auto points = result.points.span<StrainPoint>();
    return {points.begin(), points.end()};
  }
};

TEST_P(Straining, EachMeasureHasItsValueAndOnlySmallStrainSeesATurn) {
  const DicField turned = field_of(stretch_and_turn(120), 37, 11);
  for (const auto& [measure, value] : {std::pair{Measure::green, 0.345},
                                       {Measure::hencky, std::log(1.3)},
                                       {Measure::almansi, (1 - 1 / 1.69) / 2}}) {
    for (const StrainPoint& point : strains(turned, {3, measure})) {
      ASSERT_NEAR(point.e1, value, 1e-5);
      ASSERT_NEAR(point.e2, 0, 1e-5);
      ASSERT_NEAR(point.rotation, 120, 1e-3);
      // Almansi's axes are the deformed ones.
      ASSERT_NEAR(point.angle, measure == Measure::almansi ? -60 : 0, 0.01);
    }
  }
  const auto shear = [](Point2 p) { return Point2{0.3 * p.x + 0.02 * p.y, 0}; };
  const StrainPoint small = strains(field_of(shear, 3, 3), {3, Measure::small})[4];
  EXPECT_NEAR(small.exx, 0.3, 1e-5);
  EXPECT_NEAR(small.exy, 0.01, 1e-5);
}

TEST_P(Straining, AGridAndAListGiveOneAnswerAndTooFewNeighboursGiveNaN) {
  DicField field =
      field_of([](Point2 p) { return Point2{std::sin(p.x / 20), 1e-4 * p.x * p.y}; }, 21, 17);
  for (int index = 0; index < 21 * 8; ++index) {
    if (index / 21 != 2)
      field.status.span<std::uint8_t>()[index] = static_cast<std::uint8_t>(DicStatus::masked);
  }
  const std::vector<StrainPoint> on_grid = strains(field, {5, Measure::small});
  field.grid.reset();
  const std::vector<StrainPoint> on_list = strains(field, {5, Measure::small});
  for (int index = 0; index < 21 * 17; ++index) {
    ASSERT_EQ(std::isnan(on_grid[index].exx), index < 21 * 8);
    ASSERT_THAT(on_list[index].exx, testing::NanSensitiveFloatNear(on_grid[index].exx, 1e-6F));
  }
  EXPECT_NEAR(on_grid[12 * 21 + 10].eyy, 1e-4 * 960, 1e-6);
}

CALOTYPE_ON_EACH_BACKEND(Straining);

TEST(Strain, AWindowWithNoNeighbourNamesTheSmallestThatWorks) {
  EXPECT_THAT([] { StrainCalculator(Context(), {.window = 1}); },
              fails_with(Error::Kind::invalid_option, "smallest usable window is 3"));
}

TEST(Strain, ExtensometersAndGaugesIgnoreATurn) {
  const DicField field = field_of(stretch_and_turn(40), 21, 17);
  EXPECT_NEAR(extension_of(field, {912, 530, 1002, 530}).strain, 0.3, 1e-6);
  EXPECT_NEAR(extension_of(field, {913.3, 531, 1000.1, 531}).strain, 0.3, 1e-6);
  EXPECT_TRUE(std::isnan(extension_of(field, {912, 530, 1200, 530}).length));
  const StrainPoint mean =
      mean_strain(StrainCalculator(Context()).run(field), {990, 570, 920, 510});
  EXPECT_NEAR(mean.exx, 0.345, 1e-5);
  EXPECT_NEAR(mean.rotation, 40, 1e-3);
}

}  // namespace
}  // namespace calotype::test
