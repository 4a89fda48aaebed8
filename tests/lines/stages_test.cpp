// The device's stages against brute force, straight from their formulas.
#include <Eigen/Dense>

#include "host/common/transfers.hpp"
#include "host/lines/graph.hpp"
#include "host/lines/matching.hpp"
#include "host/lines/neighbours.hpp"
#include "host/scenes/random.hpp"
#include "kernels/lines.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/host_copies.hpp"

namespace calotype::test {
namespace {

using namespace lines;

class LineStages : public OnEachBackend {
 protected:
  Engine& engine = context.engine();
  const Engine::Scope scope{engine};
  const Executor executor{engine, kernels::lines_matching};
};

/// Cameras that look along z.
SfmModel model_at(const std::vector<Vector3>& centres) {
  SfmModel model{{{Camera::Model::simple_pinhole, 1000, 800, {700, 500, 400}}}, {}, {}};
  for (const Vector3& centre : centres) {
    model.images.push_back({.name = std::to_string(model.images.size()), .centre = centre});
  }
  return model;
}

Segments segments_of(const std::vector<double>& ends) {
  Segments segments{Array(DType::f64, {std::ssize(ends) / 4, 4})};
  std::ranges::copy(ends, segments.ends.pointer<double>());
  return segments;
}

TEST_P(LineStages, EverySegmentRoundAnEpipoleGetsItsDepths) {
  // Forward motion: the intervals of angle go all the way round, and some wrap.
  const SfmModel model = model_at({{0, 0, 0}, {0.02, 0, 0.5}, {0, 0.03, 1}, {-0.02, 0.01, 1.5}});
  scenes::Random random(3);
  std::vector<std::vector<double>> ends(4);
  std::vector<double> depths;
  constexpr int count = 70;
  for (int line = 0; line < count; ++line) {
    const double depth = random.uniform(5, 9);
    const double radius = random.uniform(1, 1.7);
    for (const double angle : {0.09 * line, 0.09 * line + 0.05 + 0.1 * (line % 4)}) {
      const Vector3 point{radius * std::cos(angle), radius * std::sin(angle), depth};
      depths.push_back(std::hypot(radius, depth));
      for (int view = 0; view < 4; ++view) {
        const Vector3& centre = model.images[view].centre;
        const Vector2 pixel = *project(
            model.cameras[0], {point[0] - centre[0], point[1] - centre[1], point[2] - centre[2]});
        ends[view].insert(ends[view].end(), pixel.begin(), pixel.end());
      }
    }
  }
  std::vector<Segments> segments(4);
  std::ranges::transform(ends, segments.begin(), segments_of);
  Report report;
  const Views views(model, segments, report);
  const SegmentRays rays(engine, views, segments, {});
  Matching matching(executor, views, rays, choose_neighbours(engine.threads(), model, views, 10),
                    {});
  const Progress none;
  ProgressCounter progress(none, 1);
  matching.run(progress);
  const auto estimates = to_vector<Estimate>(context, matching.estimates());
  for (int line = 0; line < count; ++line) {
    // Each of three views is agreed with by the two others.
    EXPECT_NEAR(estimates[line].score, 2, 0.01) << line;
    for (const int end : {0, 1})
      EXPECT_NEAR(estimates[line].depths[end] * views.unit, depths[2 * line + end], 0.02) << line;
  }
}

TEST_P(LineStages, CollinearSegmentsAreNearEachOthersLinesAndClearOfEachOther) {
  const SfmModel model = model_at({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}});
  const std::vector<Segments> segments{
      segments_of({100, 100,   200, 100, 300, 101, 420, 101, 150, 100.5,
                   260, 100.5, 500, 104, 600, 104, 700, 99,  710, 101}),
      {},
      {}};
  Report report;
  const Views views(model, segments, report);
  const SegmentRays rays(engine, views, segments, {});
  const auto rows = to_vector<Row>(context, search_along_lines(executor, rays, nullptr, 2));
  const std::vector<std::vector<Row>> wanted{{1}, {0, 2}, {1}, {}, {}};
  for (int row = 0; row < 5; ++row) {
    const Row* first = &rows[row * SearchJob::most_found];
    EXPECT_EQ(std::vector(first, std::find(first, first + SearchJob::most_found, no_row)),
              wanted[row])
        << row;
  }
}

TEST_P(LineStages, DiffusionIsTheTrueProductOnTheGraphsPattern) {
  constexpr int size = 45;
  scenes::Random random(5);
  Eigen::MatrixXd affinities = Eigen::MatrixXd::Zero(size, size);
  std::vector<Item> edges;
  std::vector<float> weights;
  for (int a = 0; a < size - 3; ++a) {
    for (int b = a + 1; b < size - 3; ++b) {
      if (random.uniform() > 0.5) continue;
      edges.push_back(item_of(a, b));
      affinities(a, b) = affinities(b, a) = weights.emplace_back(random.uniform(0.5, 1));
    }
  }
  const Eigen::ArrayXXd pattern = (affinities.array() > 0).cast<double>();
  Eigen::MatrixXd shares = affinities;
  for (int round = 0; round < 10; ++round) {
    shares.array().colwise() /= shares.rowwise().sum().array().max(1e-300).eval();
    shares = ((shares.array() * (shares * affinities).array()).max(1e-12) * pattern).eval();
  }
  const Graph graph{to_device(context, edges), to_device(context, weights)};
  diffuse(executor, graph, size);
  weights = to_vector<float>(context, graph.weights);
  for (std::size_t edge = 0; edge < edges.size(); ++edge) {
    const int a = high_of(edges[edge]);
    const int b = low_of(edges[edge]);
    ASSERT_NEAR(weights[edge] / std::min(shares(a, b), shares(b, a)), 1, 1e-3);
  }
}

CALOTYPE_ON_EACH_BACKEND(LineStages);

}  // namespace
}  // namespace calotype::test
