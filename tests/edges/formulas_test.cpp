// The detector against the slow reference, and against the original's own lists.
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <cmath>

#include "host/scenes/texture.hpp"
#include "tests/edges/edgel_checks.hpp"
#include "tests/support/seeded_property.hpp"
#include "tests/support/test_data.hpp"

namespace calotype::test {
namespace {

using enum EdgeOptions::Precision;
constexpr auto toed = EdgeOptions::Method::toed;

class Formulas : public EdgesTest {};
CALOTYPE_ON_EACH_BACKEND(Formulas);

std::vector<ExactEdgel> original_edgels(const std::string& name) {
  std::vector<ExactEdgel> edgels;
  for (const auto& row : read_test_table("edges/" + name + ".toed.txt.gz")) {
    edgels.push_back({row[0], row[1], row[2], row[3]});
  }
  return edgels;
}

void expect_same_list(const std::vector<ExactEdgel>& found, const std::vector<ExactEdgel>& wanted,
                      double tolerance) {
  ASSERT_EQ(found.size(), wanted.size());
  double worst = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    worst = std::max({worst, std::abs(found[i].x - wanted[i].x), std::abs(found[i].y - wanted[i].y),
                      angle_between(found[i].theta, wanted[i].theta),
                      std::abs(found[i].strength - wanted[i].strength)});
  }
  EXPECT_LT(worst, tolerance);
}

TEST_P(Formulas, AnySigmaGridAndPrecisionMatchesTheReference) {
  const Array image = scenes::dead_leaves(67, 53);
  for (const double sigma : {0.7, 0.9, 1.0, 1.2, 1.5, 2.0, 3.3, 7.0}) {
    for (const int grid : {1, 2, 4}) {
      EdgeOptions options{.sigma = sigma, .threshold = 4 / sigma, .grid = grid};
      const auto wanted = ReferenceDetector(image, options).edgels();
      ASSERT_GT(wanted.size(), 50U);
      for (const auto precision : {float32, float64}) {
        SCOPED_TRACE(testing::Message() << "sigma " << sigma << ", grid " << grid);
        options.precision = precision;
        const Comparison comparison(detect(image, options), wanted);
        // Theta moves from the node to the edgel by a series in their distance over sigma.
        const double reach = 1 / (sigma * grid);
        EXPECT_GT(comparison.matched, 0.97);
        EXPECT_LT(percentile(comparison.distances, 0.5), 1.5e-3);
        EXPECT_LT(percentile(comparison.angles, 0.5), 1e-3 + 1e-2 * reach * reach);
        EXPECT_LT(percentile(comparison.relative_strengths, 0.5), 1e-3 + 5e-3 * reach * reach);
      }
    }
  }
}

TEST_P(Formulas, AnySizeMatchesTheReference) {
  check_seeded(12, [&] {
    const int width = *rc::gen::inRange(1, 300);
    const int height = *rc::gen::inRange(1, 3000 / width + 2);
    const Array image = scenes::dead_leaves(width, height, *rc::gen::inRange(0, 1000));
    const auto wanted = ReferenceDetector(image, {.threshold = 0.5}).edgels();
    const auto found = detect(image, {.threshold = 0.5});
    const double longer = std::max(found.size(), wanted.size());
    RC_ASSERT((1 - Comparison(found, wanted).matched) * longer <= 2 + 0.02 * longer);
  });
}

TEST_P(Formulas, ThetaIsTakenAtTheEdgelAndNotAtItsNode) {
  const Array image = scenes::dead_leaves(96, 80);
  const ReferenceDetector reference(image, {});
  std::vector<double> from_edgel;
  std::vector<double> from_node;
  for (const ExactEdgel& e : detect(image)) {
    const auto error = [&](double x, double y) {
      return angle_between(e.theta, ReferenceDetector::orientation(reference.derivatives_at(x, y)));
    };
    from_edgel.push_back(error(e.x, e.y));
    from_node.push_back(error(std::round(2 * e.x) / 2, std::round(2 * e.y) / 2));
  }
  EXPECT_LT(percentile(from_edgel, 0.5), 1e-3);
  EXPECT_LT(10 * percentile(from_edgel, 0.9), percentile(from_node, 0.9));
}

TEST_P(Formulas, ToedMatchesTheReferenceAtAnySigma) {
  const Array image = scenes::dead_leaves(75, 61);
  for (const double sigma : {1.0, 2.0, 2.6, 10.0}) {
    const EdgeOptions options{
        .sigma = sigma, .threshold = 0.5, .method = toed, .precision = float64};
    const auto wanted = ReferenceDetector(image, options).edgels();
    ASSERT_FALSE(wanted.empty());
    expect_same_list(detect(image, options), wanted, 1e-9);
  }
}

TEST_P(Formulas, ToedInDoubleGivesTheOriginalsLists) {
  CALOTYPE_REQUIRE_TEST_DATA();
  for (const std::string name : {"camera", "coins", "bsds2018"}) {
    SCOPED_TRACE(name);
    expect_same_list(detect(test_photograph(name), {.method = toed, .precision = float64}),
                     original_edgels(name), name == "coins" ? 1e-9 : 0.51e-7);
  }
}

TEST_P(Formulas, ToedInFloatIsCloseToTheOriginalsLists) {
  CALOTYPE_REQUIRE_TEST_DATA();
  for (const std::string name : {"camera", "coins", "bsds2018"}) {
    SCOPED_TRACE(name);
    const Comparison comparison(detect(test_photograph(name), {.method = toed}),
                                original_edgels(name));
    EXPECT_GE(comparison.matched, 0.9999);
    EXPECT_LT(percentile(comparison.distances, 0.99), 1e-4);
    EXPECT_LT(percentile(comparison.angles, 0.99), 1e-5);
  }
}

TEST_P(Formulas, TheDefaultFindsTheOriginalsEdgelsHalfAPixelOn) {
  CALOTYPE_REQUIRE_TEST_DATA();
  const auto inner = [](std::vector<ExactEdgel> edgels) {
    std::erase_if(edgels,
                  [](const auto& e) { return std::min({e.x, e.y, 511 - e.x, 511 - e.y}) < 10; });
    return edgels;
  };
  std::vector<ExactEdgel> wanted = original_edgels("camera");
  for (ExactEdgel& e : wanted) e = {e.x + 0.5, e.y + 0.5, e.theta, e.strength};
  const Comparison comparison(inner(detect(test_photograph("camera"))), inner(wanted));
  EXPECT_GT(comparison.matched, 0.9);  // The rest are where the Newton step beats the parabola.
  EXPECT_LT(percentile(comparison.distances, 0.5), 0.015);
}

TEST_P(Formulas, EveryBackendAgreesWithTheBaseline) {
  const Array image = scenes::dead_leaves(1201, 903);
  const auto baseline = widened(EdgeDetector(make_context("generic")).run(image).edgels);
  const Comparison comparison(detect(image), baseline);
  EXPECT_GE(comparison.matched, 0.9999);
  EXPECT_LT(percentile(comparison.distances, 0.99), 3e-4);
  EXPECT_LT(percentile(comparison.angles, 0.99), 5e-4);
}

TEST_P(Formulas, DenseMapsMatchTheReference) {
  const Array image = scenes::dead_leaves(37, 45);
  for (EdgeOptions options : {EdgeOptions{.grid = 1}, {.grid = 2}, {.grid = 4}, {.method = toed}}) {
    options.maps = true;
    const Edges edges = EdgeDetector(context, options).run(image);
    const EdgeMaps& maps = edges.maps;
    ASSERT_EQ(maps.magnitude.shape(), (Dims{45L * options.grid, 37L * options.grid}));
    const ReferenceDetector reference(image, options);
    std::vector<double> errors;
    std::vector<double> angles;
    std::vector<float> positions;
    for (int v = 0; v < maps.magnitude.rows(); ++v) {
      for (int u = 0; u < maps.magnitude.columns(); ++u) {
        const auto f = reference.derivatives_at_node(u, v);
        errors.push_back(std::abs(maps.gradient_x.at<float>(v, u) - f[1][0]));
        errors.push_back(std::abs(maps.gradient_y.at<float>(v, u) - f[0][1]));
        errors.push_back(std::abs(maps.magnitude.at<float>(v, u) - std::hypot(f[1][0], f[0][1])));
        angles.push_back(
            angle_between(maps.orientation.at<float>(v, u), ReferenceDetector::orientation(f)));
        if (std::isnan(maps.edgel_x.at<float>(v, u))) continue;
        positions.insert(positions.end(),
                         {maps.edgel_x.at<float>(v, u), maps.edgel_y.at<float>(v, u)});
      }
    }
    EXPECT_LT(percentile(errors, 1), 0.02);
    EXPECT_LT(percentile(angles, 0.8), 0.01);
    std::vector<float> listed;
    for (const Edgel& e : edges.edgels.span<Edgel>()) listed.insert(listed.end(), {e.x, e.y});
    EXPECT_THAT(positions, testing::AllOf(testing::Not(testing::IsEmpty()), listed));
  }
}

}  // namespace
}  // namespace calotype::test
