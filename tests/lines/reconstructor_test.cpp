#include <set>

#include "calotype/lines.hpp"

#include "host/cli/lines/workloads.hpp"
#include "host/lines/neighbours.hpp"
#include "host/scenes/block_score.hpp"
#include "host/scenes/random.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/reports.hpp"
#include "tests/support/test_data.hpp"

namespace calotype::test {
namespace {

using Piece = Line3d::Piece;
using cli::PosedSegments;

/// Random lines, and two that run 3 pixels apart, as 12 of the block scene's cameras see them.
struct Wires {
  /// With `shots`, that many stand within a few centimetres of each camera.
  explicit Wires(const std::optional<Camera>& camera = {}, double noise = 0, int shots = 1) {
    scenes::Random random(7);
    for (int line = 0; line < 40; ++line) {
      const Vector3 from{random.uniform(-4, 4), random.uniform(-4, 4), random.uniform(1, 6)};
      truth.push_back({from,
                       {from[0] + random.uniform(-1, 1), from[1] + random.uniform(-1, 1),
                        from[2] + random.uniform(1, 2)}});
    }
    truth.insert(truth.end(), {{{0, 0, 0}, {0.1, 0, 8}}, {{0.04, 0.03, 0}, {0.14, 0.03, 8}}});
    scene.model = cli::first_views(scenes::BlockScene().model(), 12);
    if (camera) scene.model.cameras = {*camera};
    for (int index = 12; index < 12 * shots; ++index) {
      PosedImage shot = scene.model.images[index % 12];
      for (double& place : shot.centre) place += 0.01 * random.normal();
      scene.model.images.push_back(shot);
    }
    for (const PosedImage& image : scene.model.images) {
      const Array ends =
          scene.segments.emplace_back(Segments{Array(DType::f64, {std::ssize(truth), 4})}).ends;
      for (auto* end = ends.pointer<double>(); const Piece& piece : truth) {
        for (const Vector3& point : {piece.from, piece.to}) {
          Vector3 seen{};
          for (int k = 0; k < 9; ++k)
            seen[k / 3] += image.rotation[k] * (point[k % 3] - image.centre[k % 3]);
          const Vector2 pixel = project(scene.model.cameras[0], seen).value();
          for (const double value : pixel) *end++ = value + noise * random.normal();
        }
      }
    }
  }

  /// The furthest that an end lies from that of its line's truth. Infinite unless each line is
  /// found once.
  double worst_miss(const Lines& result,
                    const std::function<Vector3(Vector3)>& back = std::identity()) const {
    if (result.lines.size() != truth.size()) return HUGE_VAL;
    double worst = 0;
    for (const Line3d& line : result.lines) {
      const Piece& wanted = truth[line.supports[0].segment];
      for (const Vector3& end : {back(line.pieces.front().from), back(line.pieces.back().to)}) {
        worst = std::max(worst, std::min(scenes::length_of({end, wanted.from}),
                                         scenes::length_of({end, wanted.to})));
      }
    }
    return worst;
  }

  std::vector<Piece> truth;
  PosedSegments scene;
};

std::vector<Vector3> ends_of(const Lines& result) {
  std::vector<Vector3> ends;
  for (const Line3d& line : result.lines) {
    for (const Piece& piece : line.pieces) ends.insert(ends.end(), {piece.from, piece.to});
  }
  return ends;
}

class Reconstructing : public OnEachBackend {
 protected:
  Lines run(const PosedSegments& scene, const LineOptions& options = {}) {
    return LineReconstructor(context, options).run(scene.model, scene.segments);
  }
};

TEST_P(Reconstructing, PerfectSegmentsGiveEachLineOnceInEveryMode) {
  const Wires wires;
  for (const LineOptions& options :
       std::vector<LineOptions>{{},
                                {.neighbours = 32, .knn = 0},
                                {.neighbours = 3, .knn = 2},
                                {.sigma_p = -0.04},
                                {.collinearity = 1, .diffusion = true}}) {
    const Lines result = run(wires.scene, options);
    EXPECT_LT(wires.worst_miss(result), 1e-3) << options.neighbours;
    EXPECT_LT(figure(result.report, "rms_px"), 0.01);
  }
}

TEST_P(Reconstructing, RefinementLowersTheMissesAndSetsTheTolerance) {
  const Wires wires({}, 0.2);
  const Lines refined = run(wires.scene);
  EXPECT_LT(wires.worst_miss(refined), 0.03);
  EXPECT_LT(figure(refined.report, "rms_px"),
            0.95 * figure(run(wires.scene, {.refine = false}).report, "rms_px"));
  EXPECT_NEAR(figure(refined.report, "tolerance_px"), 0.7, 0.15);
}

TEST_P(Reconstructing, ScaleAndOriginDoNotMatter) {
  const Wires wires({}, 0.2);
  const std::vector<Vector3> plain = ends_of(run(wires.scene));
  for (const auto& [scale, origin] :
       {std::pair{0.01, Vector3{}}, {1.0, Vector3{500000, 5200000, 300}}}) {
    const auto move = [&](Vector3& point) {
      for (int k = 0; k < 3; ++k) point[k] = point[k] * scale + origin[k];
    };
    PosedSegments moved = wires.scene;
    for (PosedImage& image : moved.model.images) move(image.centre);
    for (ScenePoint& point : moved.model.points) move(point.position);
    const std::vector<Vector3> found = ends_of(run(moved));
    ASSERT_EQ(found.size(), plain.size());
    for (std::size_t index = 0; Vector3 end : plain) {
      move(end);
      EXPECT_LT(scenes::length_of({end, found[index++]}), 1e-6 * scale);
    }
  }
}

TEST_P(Reconstructing, IdsOrderAndThreadsChangeNoByte) {
  const Wires wires({}, 0.2);
  PosedSegments reversed = wires.scene;
  std::ranges::reverse(reversed.model.images);
  std::ranges::reverse(reversed.segments);
  for (std::uint32_t id = 100; PosedImage& image : reversed.model.images) image.id = id += 7;
  for (ScenePoint& point : reversed.model.points) {
    for (int& image : point.images) image = 11 - image;
  }
  EXPECT_EQ(
      ends_of(
          LineReconstructor(make_context(GetParam(), 3)).run(reversed.model, reversed.segments)),
      ends_of(LineReconstructor(make_context(GetParam(), 1))
                  .run(wires.scene.model, wires.scene.segments)));
}

TEST_P(Reconstructing, PosesAloneAndAnyLensWork) {
  using Model = Camera::Model;
  for (const Camera& camera :
       {Camera{Model::opencv, 1280, 960, {1200, 1100, 640, 480, -0.2, 0.05, 0.002, -0.001}},
        Camera{Model::opencv_fisheye, 1280, 960, {900, 900, 640, 480, 0.05, 0, 0, 0}},
        Camera{Model::equirectangular, 6000, 3000, {6000, 3000}}}) {
    Wires wires(camera);
    wires.scene.model.points.clear();
    EXPECT_LT(wires.worst_miss(run(wires.scene)), 1e-3) << name_of(camera.model);
  }
}

TEST_P(Reconstructing, WithoutPointsShotsFromOnePlaceAreNotEachOthersNeighbours) {
  Wires wires({}, 0.1, 12);
  wires.scene.model.points.clear();
  const Lines result = run(wires.scene);
  EXPECT_EQ(result.lines.size(), wires.truth.size());
  EXPECT_NEAR(figure(result.report, "length"), figure(run(Wires().scene).report, "length"), 3);
}

TEST_P(Reconstructing, SmallerImagesRescaleTheCameraAndBadRowsAreDropped) {
  Wires wires;
  for (Segments& segments : wires.scene.segments) {
    for (double& value : segments.ends.span<double>()) value *= 0.75;
    segments.width = 960;
    segments.height = 720;
  }
  std::ranges::fill_n(&wires.scene.segments[2].ends.at<double>(5), 4, 17);
  wires.scene.segments[3].ends.at<double>(6, 1) = NAN;
  const Lines result = run(wires.scene);
  EXPECT_LT(wires.worst_miss(result), 1e-3);
  EXPECT_EQ(result.report.count("segments"), 12 * 42 - 2);
  EXPECT_THAT(result.report, warns_of("rescaled"));
}

TEST_P(Reconstructing, EachStretchNeedsMinViews) {
  Wires wires;
  // Only four views show the first line.
  for (int view = 4; view < 12; ++view) wires.scene.segments[view].ends.at<double>(0, 0) = NAN;
  EXPECT_EQ(run(wires.scene, {.min_views = 4}).lines.size(), 42);
  EXPECT_EQ(run(wires.scene, {.min_views = 5}).lines.size(), 41);
}

TEST_P(Reconstructing, ARunThatYieldsNothingNamesTheStage) {
  Wires wires;
  EXPECT_THAT(run(wires.scene, {.min_views = 13}).report, warns_of("There are no lines"));
  for (ScenePoint& point : wires.scene.model.points) point.error = 4;
  for (int view = 2; view < 12; ++view) wires.scene.segments[view] = {};
  EXPECT_THAT(run(wires.scene).report,
              testing::AllOf(warns_of("no estimates"), warns_of("sigma_p of 12")));
  wires.scene.segments.assign(12, {});
  EXPECT_THAT(run(wires.scene).report, warns_of("no segments"));
  for (PosedImage& image : wires.scene.model.images) image.centre = {};
  EXPECT_THAT([&] { run(wires.scene); }, fails_with(Error::Kind::invalid_input, "SfM model"));
}

TEST_P(Reconstructing, TheBlockSceneIsPreciseAndComplete) {
  const scenes::BlockScene scene;
  static const cli::PosedPhotographs photographs = cli::in_memory(cli::photographs_of(scene));
  const scenes::BlockScore score =
      scenes::score_block(scene, cli::lines_from(context, photographs).lines, {0.005});
  EXPECT_GT(score.precision[0], 95);
  EXPECT_GT(score.recall[0], 83);
}

TEST_P(Reconstructing, TheSouthBuildingIsLongExactAndTheSameOnEveryDevice) {
  CALOTYPE_REQUIRE_TEST_DATA();
  const Report images = cli::lines_from(context, cli::south_images()).report;
  EXPECT_GT(figure(images, "length"), 310);
  EXPECT_LT(figure(images, "rms_px"), 0.25);
  const PosedSegments scene = cli::south_segments();
  static const Report on_cpu =
      LineReconstructor(make_context("generic")).run(scene.model, scene.segments).report;
  const Report here = run(scene).report;
  EXPECT_NEAR(here.count("estimates"), on_cpu.count("estimates"), 30);
  EXPECT_NEAR(figure(here, "length"), figure(on_cpu, "length"), 1.5);
  EXPECT_GT(figure(here, "length"), 266.2);  // Line3D++'s.
}

CALOTYPE_ON_EACH_BACKEND(Reconstructing);

TEST(LineNeighbours, AreThoseThatLine3DppMatched) {
  CALOTYPE_REQUIRE_TEST_DATA();
  const PosedSegments scene = cli::south_segments();
  Report report;
  const lines::Views views(scene.model, scene.segments, report);
  ThreadPool threads(1);
  std::set<std::pair<int, int>> ours;
  const auto id_of = [&](int view) {
    return static_cast<int>(scene.model.images[views.poses[view].image].id);
  };
  for (int view = 0;
       const auto& others : lines::choose_neighbours(threads, scene.model, views, 10)) {
    for (const int other : others) ours.insert(std::minmax({id_of(view), id_of(other)}));
    ++view;
  }
  std::set<std::pair<int, int>> theirs;
  std::istringstream text(read_test_text("lines/south/reference/pairs.txt"));
  for (std::string row; std::getline(text, row);) {
    std::istringstream words(row);
    int source = 0;
    char colon = 0;
    words >> source >> colon;
    for (int target = 0; words >> target;) theirs.insert(std::minmax({source, target}));
  }
  EXPECT_EQ(ours, theirs);
}

}  // namespace
}  // namespace calotype::test
