#include "host/edges/contours.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <set>

#include "tests/edges/reference_contours.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/seeded_property.hpp"
#include "tests/support/test_data.hpp"

namespace calotype::test {
namespace {

using std::numbers::pi;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr int largest_side = 65536;

template <class Real>
struct Linked {
  std::vector<BasicEdgel<Real>> edgels;
  std::vector<Chain> contours;
};

template <class Real>
Linked<Real> link(const Context& context, const std::vector<BasicEdgel<Real>>& edgels,
                  const EdgeOptions& options = {}, bool directed = true,
                  const std::vector<Real>& shifts = {}) {
  const edges::LinkedEdgels linked =
      edges::ContourLinker(context.engine(), options)
          .run(to_device(context, edgels), to_device(context, shifts), largest_side, largest_side,
               directed);
  return {to_vector<BasicEdgel<Real>>(context, linked.edgels),
          to_chain_list(context, linked.contours)};
}

Chain in_order(std::size_t count, bool closed) {
  Chain chain{std::vector<std::int32_t>(count), closed};
  std::iota(chain.members.begin(), chain.members.end(), 0);
  return chain;
}

/// Each contour as the x of its edgels, which does not depend on how they are numbered.
std::set<std::vector<double>> outlines(const std::vector<Chain>& contours, const Edgels& edgels) {
  std::set<std::vector<double>> all;
  for (const Chain& contour : contours) {
    std::vector<double> xs;
    xs.reserve(contour.members.size());
    for (const int id : contour.members) xs.push_back(edgels.at(id).x);
    if (contour.closed) std::ranges::rotate(xs, std::ranges::min_element(xs));
    all.insert(xs);
  }
  return all;
}

class ContoursTest : public OnEachBackend {};
CALOTYPE_ON_EACH_BACKEND(ContoursTest);

TEST_P(ContoursTest, TinyLists) {
  for (const EdgeOptions& options : {EdgeOptions{}, EdgeOptions{.high = 1}}) {
    EXPECT_THAT(link(context, Edgels{}, options).contours, IsEmpty());
    EXPECT_THAT(link(context, Edgels{{1, 1, 0, 5}}, options).contours, IsEmpty());
    EXPECT_THAT(link(context, Edgels{{2, 1, 0, 5}, {1, 1, 0, 5}}, options).contours,
                ElementsAre(Chain{{1, 0}, false}));
  }
}

TEST_P(ContoursTest, MatchesTheReference) {
  const Edgels edgels = tangled_edgels(1, 60, 50);
  for (const bool directed : {true, false}) {
    const std::vector<Chain> expected = reference_contours(edgels, directed);
    ASSERT_GT(expected.size(), 60U);
    EXPECT_EQ(link(context, edgels, {}, directed).contours, expected);
    EXPECT_EQ(link(context, in_float(edgels), {}, directed).contours, expected);
  }
}

TEST_P(ContoursTest, InputOrderDoesNotMatter) {
  check_seeded(20, [&](std::uint64_t seed) {
    const Edgels edgels = tangled_edgels(seed, *rc::gen::inRange(1, 20), 20);
    Edgels by_rows = edgels;
    std::ranges::sort(by_rows, {}, &BasicEdgel<double>::y);
    RC_ASSERT(outlines(link(context, edgels).contours, edgels) ==
              outlines(link(context, by_rows).contours, by_rows));
  });
}

TEST_P(ContoursTest, EveryDeviceAndThreadCountAgrees) {
  const std::vector<Edgel> edgels = in_float(tangled_edgels(2, 3000, 400));
  EXPECT_EQ(link(make_context(GetParam(), 3), edgels).contours,
            link(make_context("generic", 1), edgels).contours);
}

TEST_P(ContoursTest, ACircleIsOneLoopAtTheSpacingOfEachGrid) {
  for (const auto& [grid, spacing] : {std::pair{1, 1.7}, {2, 0.5}, {4, 0.18}}) {
    const Edgels edgels = edgels_on_circle(20, 20, 10, spacing);
    EXPECT_THAT(link(context, in_float(edgels), {.grid = grid}).contours,
                ElementsAre(in_order(edgels.size(), true)));
  }
}

TEST_P(ContoursTest, WithoutPolarityACircleIsStillOneLoop) {
  Edgels edgels = edgels_on_circle(20, 20, 10, 1.7);
  for (auto& edgel : edgels) edgel.theta += edgel.theta < 0 ? pi : 0;
  const EdgeOptions options{.grid = 1};
  EXPECT_THAT(link(context, edgels, options, false).contours,
              ElementsAre(in_order(edgels.size(), true)));
  EXPECT_EQ(link(context, edgels, options, true).contours.size(), 2U);
}

TEST_P(ContoursTest, OfEqualDuplicatesTheFirstStays) {
  const Edgels line = edgels_on_arc({3, 3, 1, 5}, 0, 0.5, 40);
  EXPECT_THAT(link(context, joined(line, line)).contours, ElementsAre(in_order(40, false)));
}

TEST_P(ContoursTest, ASerpentineIsOneContour) {
  Edgels edgels;
  for (int row = 0; row < 200; ++row) {
    const bool back = row % 2 == 1;
    const double theta = back ? pi : 0;
    const double y = 4.0 * row;
    edgels =
        joined(std::move(edgels), edgels_on_arc({back ? 500. : 0., y, theta, 5}, 0, 0.5, 1000));
    edgels = joined(std::move(edgels),
                    edgels_on_arc({back ? 0. : 500., y, theta, 5}, back ? -0.5 : 0.5, pi / 6, 12));
  }
  EXPECT_TRUE(link(context, in_float(edgels)).contours ==
              std::vector{in_order(edgels.size(), false)});
}

TEST_P(ContoursTest, HysteresisAndLengthKeepWholeContours) {
  const Edgels edgels = tangled_edgels(3, 60, 80);
  const std::vector<Chain> all = reference_contours(edgels, true);
  for (const EdgeOptions& options : {EdgeOptions{.high = 15}, EdgeOptions{.min_length = 6},
                                     EdgeOptions{.high = 10, .min_length = 3}}) {
    std::vector<Chain> expected = all;
    std::erase_if(expected, [&](const Chain& contour) {
      const auto strong = [&](int id) { return edgels[id].strength >= options.high.value_or(0); };
      return std::ranges::none_of(contour.members, strong) ||
             length_of(contour, edgels) < options.min_length;
    });
    ASSERT_THAT(expected.size(), ::testing::AllOf(::testing::Gt(10U), ::testing::Lt(all.size())));
    std::set<int> ids;
    for (const Chain& contour : expected)
      ids.insert(contour.members.begin(), contour.members.end());

    const Linked<double> kept = link(context, edgels, options);
    EXPECT_EQ(outlines(kept.contours, kept.edgels), outlines(expected, edgels));
    EXPECT_TRUE(std::ranges::equal(kept.edgels, ids, {}, &BasicEdgel<double>::y,
                                   [&](int id) { return edgels[id].y; }));
  }
  EXPECT_THAT(link(context, edgels, {.high = 1000}).edgels, IsEmpty());
}

TEST_P(ContoursTest, TheLengthOfALoopIncludesItsLastStep) {
  const Edgels edgels = edgels_on_circle(20, 20, 5, 0.5);
  EXPECT_EQ(link(context, edgels, {.min_length = 31.3}).contours.size(), 1U);
  EXPECT_THAT(link(context, edgels, {.min_length = 31.5}).contours, IsEmpty());
}

TEST_P(ContoursTest, ShiftsAreAveragedOverTwoSigmaEachWay) {
  // A path, a loop, a loop shorter than the window, and a lone edgel.
  const std::vector<Edgels> curves{edgels_on_arc({3, 3, 0.4, 5}, 0, 0.6, 30),
                                   edgels_on_circle(50, 50, 5, 0.6),
                                   edgels_on_circle(80, 50, 1, 0.6),
                                   {{90, 90, 0, 5}}};
  const Edgels edgels = std::accumulate(curves.begin(), curves.end(), Edgels{}, joined);
  std::vector<double> shifts(edgels.size());
  for (std::size_t id = 0; id < shifts.size(); ++id) shifts[id] = 0.1 * std::sin(id * id);
  const Edgels moved = link(context, edgels, {.sigma = 2}, true, shifts).edgels;

  int first = 0;
  for (const Edgels& curve : curves) {
    const auto size = static_cast<int>(curve.size());
    for (int id = first; id < first + size; ++id) {
      double sum = 0;
      int terms = 0;
      for (int other = first; other < first + size; ++other) {
        const int apart = std::abs(other - id);
        if ((first == 0 ? apart : std::min(apart, size - apart)) > 6) continue;
        sum += shifts[other];
        ++terms;
      }
      const double move = sum / terms - shifts[id];
      EXPECT_NEAR(moved[id].x, edgels[id].x - move * std::sin(edgels[id].theta), 1e-12) << id;
      EXPECT_NEAR(moved[id].y, edgels[id].y + move * std::cos(edgels[id].theta), 1e-12) << id;
    }
    first += size;
  }
}

TEST_P(ContoursTest, MemoryFollowsTheEdgelsAndNotTheImage) {
  const Edgels edgels = joined(edgels_on_arc({-50, -50, 1, 5}, 0, 0.5, 5),
                               edgels_on_arc({66000, 66000, 1, 5}, 0, 0.5, 5));
  const Array list = to_device(context, in_float(edgels));
  edges::ContourLinker linker(context.engine(), {.high = 1});
  const auto count = [&] {
    return linker.run(list, {}, largest_side, largest_side, true).contours.size();
  };
  EXPECT_EQ(count(), 2);
  const MemoryUse warm = context.memory_use();
  EXPECT_LT(std::max(warm.peak_device_bytes, GetParam() == "cuda" ? 0 : warm.peak_host_bytes),
            1'000'000U);
  EXPECT_EQ(count(), 2);
  EXPECT_EQ(context.memory_use().system_allocations, warm.system_allocations);
}

TEST_P(ContoursTest, UnusableEdgelsAndCrowdsDisturbNothing) {
  const Edgels line = edgels_on_arc({3, 3, 0, 5}, 0, 0.5, 10);
  Edgels edgels = joined(line, Edgels(100'000, {20, 20, 0, 5}));
  for (const double bad : {std::nan(""), std::numeric_limits<double>::infinity(), -1e300}) {
    edgels = joined(std::move(edgels), {{bad, 3, 0, 9}, {8, bad, 0, 9}, {8, 3, bad, 9}});
  }
  edgels.push_back({8, 3, 0, std::nan("")});
  EXPECT_THAT(link(context, edgels).contours, ElementsAre(in_order(10, false)));
}

TEST_P(ContoursTest, RefusesWhatIsNoListOfEdgels) {
  edges::ContourLinker linker(context.engine(), {});
  for (const Array& list :
       {context.allocate(DType::f32, {5, 3}), context.allocate(DType::i32, {5, 4})}) {
    EXPECT_THAT([&] { linker.run(list, {}, 9, 9, true); },
                fails_with(Error::Kind::invalid_input, "n x 4"));
  }
}

TEST_P(ContoursTest, APhotographGivesLongContoursThatMatchTheReference) {
  CALOTYPE_REQUIRE_TEST_DATA();
  Edgels edgels = read_test_edgels("edges/camera.toed.txt.gz");
  int on_long_contours = 0;
  for (const Chain& contour : link(context, edgels).contours) {
    if (contour.members.size() >= 20) on_long_contours += std::ssize(contour.members);
  }
  EXPECT_GT(on_long_contours, 0.75 * edgels.size());

  std::erase_if(edgels,
                [](const auto& edgel) { return std::hypot(edgel.x - 260, edgel.y - 170) > 45; });
  ASSERT_GT(edgels.size(), 1000U);
  EXPECT_EQ(link(context, edgels).contours, reference_contours(edgels, true));
}

}  // namespace
}  // namespace calotype::test
