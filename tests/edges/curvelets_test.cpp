#include "host/edges/curvelets.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>

#include "tests/edges/reference_curvelets.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/host_copies.hpp"
#include "tests/support/seeded_property.hpp"
#include "tests/support/test_data.hpp"

namespace calotype::test {
namespace {

using Style = EdgeOptions::CurveletStyle;
using FitRow = std::array<double, 10>;

template <class Real>
std::vector<Curvelet> find(const Context& context, const std::vector<BasicEdgel<Real>>& edgels,
                           const EdgeOptions& options = {}) {
  const Curvelets found =
      edges::CurveletFinder(context.engine(), options).run(to_device(context, edgels), 512, 512);
  const auto ids = to_vector<std::int32_t>(context, found.members);
  const auto fits = to_vector<Real>(context, found.fits);
  const std::int64_t columns = found.members.columns();
  std::vector<Curvelet> curvelets;
  for (std::int64_t row = 0; row < found.size(); ++row) {
    FitRow fit{};
    std::copy_n(fits.begin() + row * fit.size(), fit.size(), fit.begin());
    curvelets.push_back({{ids.begin() + row * columns, ids.begin() + (row + 1) * columns},
                         std::bit_cast<BasicCurveletFit<double>>(fit)});
  }
  return curvelets;
}

/// The largest difference between two fits, relative for values over 1.
double difference(const BasicCurveletFit<double>& a, const BasicCurveletFit<double>& b) {
  const auto first = std::bit_cast<FitRow>(a);
  const auto second = std::bit_cast<FitRow>(b);
  double largest = 0;
  for (std::size_t field = 0; field < first.size(); ++field) {
    const double gap =
        std::abs(first[field] - second[field]) / std::max(1.0, std::abs(first[field]));
    largest = std::isnan(gap) ? INFINITY : std::max(largest, gap);
  }
  return largest;
}

void expect_same(const std::vector<Curvelet>& found, const std::vector<Curvelet>& expected,
                 double tolerance) {
  ASSERT_EQ(found.size(), expected.size());
  for (std::size_t row = 0; row < found.size(); ++row) {
    ASSERT_EQ(found[row].ids, expected[row].ids) << row;
    ASSERT_LE(difference(found[row].fit, expected[row].fit), tolerance) << row;
  }
}

/// How many of `expected` are among `found`, with a fit this close.
std::size_t count_matches(const std::vector<Curvelet>& found, const std::vector<Curvelet>& expected,
                          double tolerance) {
  std::map<std::vector<std::int32_t>, BasicCurveletFit<double>> fits;
  for (const Curvelet& curvelet : found) fits[curvelet.ids] = curvelet.fit;
  return std::ranges::count_if(expected, [&](const Curvelet& curvelet) {
    const auto match = fits.find(curvelet.ids);
    return match != fits.end() && difference(match->second, curvelet.fit) <= tolerance;
  });
}

class CurveletsTest : public OnEachBackend {};
CALOTYPE_ON_EACH_BACKEND(CurveletsTest);

TEST_P(CurveletsTest, NeedThreeEdgels) {
  for (int count = 0; count < 3; ++count) {
    EXPECT_TRUE(find(context, edgels_on_arc({5, 5, 1, 9}, 0, 1, count)).empty());
  }
  const std::vector<Curvelet> found = find(context, edgels_on_arc({5, 5, 1, 9}, 0, 1, 3));
  ASSERT_EQ(found.size(), 2U);
  EXPECT_EQ(found[0].ids, (std::vector{0, 0, 1, 2, -1}));
  EXPECT_EQ(found[1].ids, (std::vector{2, 2, 1, 0, -1}));
}

TEST_P(CurveletsTest, MatchTheReferenceUnderEachOption) {
  const Edgels edgels = tangled_edgels(1, 8, 15);
  const std::vector<EdgeOptions> cases{
      {},
      {.curvelet_style = Style::forward, .curvelet_members = 3},
      {.curvelet_style = Style::backward, .curvelet_max_curvature = 1},
      {.curvelet_style = Style::centred, .curvelet_members = 7},
      {.curvelet_radius = 1.2},
      {.curvelet_radius = 10, .curvelet_position_tolerance = 0.1, .curvelet_angle_tolerance = 8},
      {.curvelet_radius = 2.5, .curvelet_position_tolerance = 1, .curvelet_angle_tolerance = 45},
  };
  for (const EdgeOptions& options : cases) {
    SCOPED_TRACE(&options - cases.data());
    const std::vector<Curvelet> expected = reference_curvelets(edgels, options);
    ASSERT_GT(expected.size(), 20U);
    expect_same(find(context, edgels, options), expected, 1e-9);
    EXPECT_GE(count_matches(find(context, in_float(edgels), options), expected, 1e-4),
              0.99 * expected.size());
  }
}

TEST_P(CurveletsTest, BracketTheCurvatureOfACircle) {
  const Edgels edgels = edgels_on_circle(30, 30, 8, 0.5);
  const std::vector<Curvelet> found =
      find(context, in_float(edgels), {.curvelet_style = Style::forward, .curvelet_members = 7});
  ASSERT_EQ(found.size(), edgels.size());
  for (const Curvelet& curvelet : found) {
    EXPECT_LT(curvelet.fit.min_curvature, 1.0 / 8);
    EXPECT_GT(curvelet.fit.max_curvature, 1.0 / 8);
    EXPECT_NEAR(curvelet.fit.curvature, 1.0 / 8, 0.01);
  }
}

TEST_P(CurveletsTest, InputOrderDoesNotMatter) {
  check_seeded(10, [&](std::uint64_t seed) {
    Edgels edgels = tangled_edgels(seed, *rc::gen::inRange(1, 10), 15);
    const std::vector<Curvelet> expected = find(context, edgels);
    std::ranges::reverse(edgels);
    std::vector<Curvelet> found = find(context, edgels);
    for (Curvelet& curvelet : found) {
      for (std::int32_t& id : curvelet.ids) id = id < 0 ? id : std::ssize(edgels) - 1 - id;
    }
    RC_ASSERT(found.size() == expected.size());
    RC_ASSERT(count_matches(found, expected, 0) == expected.size());
  });
}

TEST_P(CurveletsTest, AreTheSameAtAnyThreadCount) {
  const std::vector<Edgel> edgels = in_float(tangled_edgels(2, 200, 100));
  expect_same(find(make_context(GetParam(), 3), edgels), find(make_context(GetParam(), 1), edgels),
              0);
}

TEST_P(CurveletsTest, AWarmRunTakesNoMemoryFromTheSystem) {
  const Array edgels = to_device(context, tangled_edgels(3, 30, 30));
  edges::CurveletFinder finder(context.engine(), {});
  const std::int64_t count = finder.run(edgels, 30, 30).size();
  const std::size_t allocations = context.memory_use().system_allocations;
  EXPECT_EQ(finder.run(edgels, 30, 30).size(), count);
  EXPECT_EQ(context.memory_use().system_allocations, allocations);
}

TEST_P(CurveletsTest, UnusableEdgelsAndCrowdsDisturbNothing) {
  const Edgels arc = edgels_on_arc({5, 5, 0, 9}, 0.1, 0.5, 10);
  Edgels edgels = joined(arc, {{NAN, 5, 0, 9}, {6, INFINITY, 0, 9}, {6, 5, NAN, 9}});
  expect_same(find(context, edgels), find(context, arc), 0);

  std::vector<Curvelet> found = find(context, joined(edgels, Edgels(20'000, {50, 50, 0, 9})));
  EXPECT_LT(found.size(), 1000U);
  std::erase_if(found, [&](const Curvelet& curvelet) { return curvelet.fit.x > 40; });
  expect_same(found, find(context, arc), 0);
}

TEST_P(CurveletsTest, MatchTheOriginalProgram) {
  CALOTYPE_REQUIRE_TEST_DATA();
  const auto chains = read_test_table("edges/coins.chain.txt.gz");
  const auto infos = read_test_table("edges/coins.info.head8000.txt.gz");
  const Edgels edgels = read_test_edgels("edges/coins.toed.txt.gz");
  std::vector<Curvelet> expected(chains.size());
  for (std::size_t row = 0; row < chains.size(); ++row) {
    for (const double id : chains[row]) expected[row].ids.push_back(static_cast<int>(id) - 1);
    FitRow fit{};
    if (row < infos.size()) std::ranges::copy(infos[row], fit.begin());
    expected[row].fit = std::bit_cast<BasicCurveletFit<double>>(fit);
  }

  std::vector<Curvelet> found = find(context, edgels);
  expect_same(found, expected, INFINITY);
  EXPECT_GE(count_matches(find(context, in_float(edgels)), expected, INFINITY),
            0.998 * expected.size());
  found.resize(infos.size());
  expected.resize(infos.size());
  expect_same(found, expected, 1e-5);  // The file has six digits.
}

}  // namespace
}  // namespace calotype::test
