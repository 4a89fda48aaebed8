// `calotype lines` and `calotype segments`, from file to file.
#include "host/io/lines/segment_files.hpp"
#include "host/io/lines/vectors.hpp"
#include "host/io/lines/write_colmap.hpp"
#include "host/io/picture.hpp"
#include "host/scenes/block_scene.hpp"
#include "tests/cli/program.hpp"
#include "tests/support/test_data.hpp"

namespace calotype {
namespace {

using namespace ::testing;

constexpr int views = 8;

/// Eight neighbouring views of 640 x 480, without points.
struct Scene {
  Scene() {
    const scenes::BlockScene blocks({.scale = 0.5});
    model = blocks.model();
    model.images.resize(views);
    model.points.clear();
    for (int view = 0; view < views; ++view) {
      images[view] = blocks.render(view);
      segments[view] = blocks.true_segments(view);
    }
  }

  SfmModel model;
  std::array<Array, views> images;
  std::array<Segments, views> segments;
};

const Scene& scene() {
  static const Scene made;
  return made;
}

class LinesProgram : public Program {
 protected:
  static constexpr const char* detected = "lines --model model --images images -o out ";
  static constexpr const char* given = "lines --model model --segments given -o out ";

  LinesProgram() {
    write_model(model);
    io::OutputSet files;
    for (int view = 0; view < views; ++view) {
      const std::string& name = model.images[view].name;
      io::write_png(files.add(folder / ("images/" + name)), scene().images[view]);
      io::write_segments(files.add(folder / ("given/" + name + ".txt")), scene().segments[view]);
    }
    files.commit();
  }

  void write_model(const SfmModel& changed) const {
    io::OutputSet files;
    io::write_colmap_text(files, folder / "model", changed);
    files.commit();
  }

  Json result(const std::string& words, const std::string& more = "") const {
    return report(words + more)["items"][0];
  }

  /// The points of the rows that start with `word`.
  std::vector<Vector3> points(const std::string& file, std::string_view word) const {
    const std::string text = folder.read(file);
    std::vector<Vector3> found;
    for (io::Words words(text, " \n"); !words.done();) {
      if (words.next() != word) continue;
      for (double& part : found.emplace_back()) part = parse_number<double>(words.next()).value();
    }
    return found;
  }

  SfmModel model = scene().model;
};

TEST_F(LinesProgram, WritesTheSameLinesInEveryFormat) {
  const Json item = result(detected, "--plot");
  EXPECT_GT(item["counts"]["lines"], 30);
  EXPECT_THAT(folder.list("out"),
              ElementsAre("lines.obj", "lines.overlay.png", "lines.ply", "lines.stl",
                          "lines.tracks.csv", "lines.txt", "lines.view.png", "segment-cache"));
  const std::vector<Vector3> ends = points("out/lines.obj", "v");
  EXPECT_THAT(folder.read("out/lines.obj"),
              EndsWith(fmt::format("\nl {} {}\n", ends.size() - 1, ends.size())));

  std::istringstream rows(folder.read("out/lines.txt"));
  std::vector<Vector3> in_text;
  std::vector<double> supports_x;
  for (int count = 0; rows >> count;) {
    for (int left = 2 * count; left > 0; --left) {
      for (double& part : in_text.emplace_back()) rows >> part;
    }
    for (rows >> count; count > 0; --count) {
      std::array<double, 6> support{};
      for (double& part : support) rows >> part;
      supports_x.push_back(support[2]);
    }
  }
  EXPECT_EQ(in_text, ends);
  EXPECT_EQ(column("out/lines.tracks.csv", "undistorted_x1"), supports_x);

  const std::string ply = folder.read("out/lines.ply");
  EXPECT_THAT(ply, HasSubstr(fmt::format("element edge {}\n", ends.size() / 2)));
  std::istringstream body(ply.substr(ply.find("end_header") + 10));
  std::vector<Vector3> in_ply(ends.size());
  for (Vector3& end : in_ply) body >> end[0] >> end[1] >> end[2];
  EXPECT_EQ(in_ply, ends);
}

TEST_F(LinesProgram, TubesAreClosedSolidsThatFaceOutwards) {
  const double length = result(given, "--tube-radius 0.01")["length"];
  const std::vector<Vector3> corners = points("out/lines.stl", "vertex");
  double volume = 0;
  for (std::size_t at = 0; at < corners.size(); at += 3) {
    volume += io::dot(corners[at], io::cross(corners[at + 1], corners[at + 2])) / 6;
  }
  EXPECT_NEAR(volume / length, 0.75 * std::sqrt(3) * 1e-4, 1e-9);
}

TEST_F(LinesProgram, TracksNameTheImageAndItsPixels) {
  model.images[3].name = "=a, b.png";
  std::filesystem::rename(folder / "given/03.png.txt", folder / "given/=a, b.txt");
  write_model(model);
  result(given);
  const std::string tracks = folder.read("out/lines.tracks.csv");
  const std::string_view start = R"(,4,"./=a, b.png",)";
  ASSERT_THAT(tracks, HasSubstr(start));
  io::Words cells(std::string_view(tracks).substr(tracks.find(start) + start.size()), ",");
  const int segment = parse_number<int>(cells.next()).value();
  for (const double truth : io::ends_of(scene().segments[3], segment)) {
    EXPECT_NEAR(parse_number<double>(cells.next()).value(), truth, 1e-4);
  }
}

TEST_F(LinesProgram, TracksOfUndistortedSegmentsLieInThePhotograph) {
  const double f = model.cameras[0].parameters[0];
  model.cameras[0] = {Camera::Model::simple_radial, 640, 480, {f, 320, 240, 0.2}};
  write_model(model);
  result(given, "--undistorted-segments");
  const auto first = [&](const char* name) { return column("out/lines.tracks.csv", name).at(0); };
  const double x = (first("undistorted_x1") - 320) / f;
  const double y = (first("undistorted_y1") - 240) / f;
  EXPECT_NEAR(first("x1"), 320 + f * x * (1 + 0.2 * (x * x + y * y)), 1e-3);
}

TEST_F(LinesProgram, AFisheyeCameraGivesTheSameLines) {
  const double length = result(given)["length"];
  const Camera pinhole = model.cameras[0];
  const double f = pinhole.parameters[0];
  model.cameras[0] = {Camera::Model::opencv_fisheye, 640, 480, {f, f, 320, 240, 0.05, 0, 0, 0}};
  write_model(model);
  for (int view = 0; view < views; ++view) {
    std::string rows;
    for (std::int64_t row = 0; row < scene().segments[view].ends.rows(); ++row) {
      const auto [x1, y1, x2, y2] = io::ends_of(scene().segments[view], row);
      for (const Vector2& end : {Vector2{x1, y1}, Vector2{x2, y2}}) {
        const Vector2 bent = project(model.cameras[0], unproject(pinhole, end).value()).value();
        rows += fmt::format("{} {} ", bent[0], bent[1]);
      }
      rows += '\n';
    }
    folder.write("given/" + model.images[view].name + ".txt", rows);
  }
  EXPECT_NEAR(result(given, "--plot")["length"], length, 0.03 * length);
}

TEST_F(LinesProgram, FilesKeepTheDigitsOfAnyScaleAndOrigin) {
  result(given);
  const std::vector<Vector3> plain = points("out/lines.obj", "v");
  for (const auto& [scale, origin] :
       {std::pair{0.01, Vector3{}}, std::pair{1.0, Vector3{500000, 5200000, 300}}}) {
    SfmModel moved = model;
    for (PosedImage& image : moved.images) image.centre = io::moved(origin, image.centre, scale);
    write_model(moved);
    result(given);
    const std::vector<Vector3> ends = points("out/lines.obj", "v");
    ASSERT_EQ(ends.size(), plain.size());
    double worst = 0;
    for (std::size_t at = 0; at < ends.size(); ++at) {
      worst =
          std::max(worst, io::norm(io::moved(io::moved(ends[at], origin, -1), plain[at], -scale)));
    }
    EXPECT_LT(worst, 2e-5 * scale);
  }
}

TEST_F(LinesProgram, TheCacheServesOnlyTheSameImageCameraAndSettings) {
  const auto cached = [&](const char* more = "") {
    return result(detected, more)["counts"]["cached"];
  };
  result(detected, "--no-cache");
  EXPECT_THAT(folder.list("out"), Not(Contains("segment-cache")));
  const std::string fresh = folder.read("out/lines.txt");
  EXPECT_EQ(cached(), 0);
  EXPECT_EQ(cached(), views);
  EXPECT_EQ(folder.read("out/lines.txt"), fresh);
  EXPECT_EQ(cached("--sigma-p 2"), views);

  const std::vector<std::string> entries = folder.list("out/segment-cache");
  std::string damaged = folder.read("out/segment-cache/" + entries.at(0));
  damaged.at(40) ^= 1;
  folder.write("out/segment-cache/" + entries.at(0), damaged);
  folder.write("out/segment-cache/" + entries.at(1), "");
  EXPECT_EQ(cached(), views - 2);
  EXPECT_EQ(folder.read("out/lines.txt"), fresh);

  folder.write("images/02.png", folder.read("images/02.png") + "x");
  EXPECT_EQ(cached(), views - 1);
  EXPECT_EQ(cached("--threshold 3"), 0);
  model.cameras[0].parameters[0] += 0.01;
  write_model(model);
  EXPECT_EQ(cached(), 0);
}

TEST_F(LinesProgram, ResumeNoticesAChangedImage) {
  result(detected, "--plot");
  EXPECT_EQ(result(detected, "--plot --resume")["status"], "skipped");
  folder.write("images/02.png", folder.read("images/02.png") + "x");
  EXPECT_EQ(result(detected, "--plot --resume")["status"], "done");
  folder.write("images/lines.1.png", folder.read("images/02.png"));
  EXPECT_EQ(result(detected, "--plot --resume")["status"], "done");
}

TEST_F(LinesProgram, AMissingOrDamagedFileIsNamedOrSkipped) {
  expect_failure(detected, 1, "images/07.png: cannot read", "rm images/07.png;");
  expect_failure(given, 1, "given/07.png.txt: cannot read", "rm given/07.png.txt;");
  folder.write("images/07.png", folder.read("images/06.png").substr(0, 999));
  expect_failure(detected, 1, "images/07.png");
  EXPECT_THAT(folder.list("out"), IsEmpty());
  for (const char* words : {detected, given}) {
    const Json item = result(words, "--skip-missing");
    EXPECT_EQ(item["counts"]["skipped"], 1);
    EXPECT_THAT(item["warnings"].dump(), HasSubstr("07.png"));
  }
}

TEST_F(LinesProgram, SmallerImagesRescaleTheCameraUnlessTheAspectDiffers) {
  const double length = result(detected)["length"];
  const double given_length = result(given)["length"];
  model.cameras[0] = resized(model.cameras[0], 1920, 1440);
  write_model(model);
  const Json item = result(detected);
  EXPECT_NEAR(item["length"], length, 0.01 * length);
  EXPECT_THAT(item["warnings"].dump(), HasSubstr("scaled"));
  EXPECT_NEAR(result(given, "--image-size 640,480")["length"], given_length, 0.01 * length);
  EXPECT_NEAR(result(given, "--images images")["length"], given_length, 0.01 * length);
  EXPECT_THAT(run(given).errors, HasSubstr("give --image-size"));
  expect_failure(detected, 1, "images/04.png has 40 x 40 pixels, another aspect",
                 "cp step.pgm images/04.png;");
}

TEST_F(LinesProgram, NamesFromAnotherMachineAreFoundAndLeadNowhereElse) {
  model.images[0].name = "../../00.png";
  model.images[1].name = "/data/site/01.png";
  model.images[2].name = R"(C:\site\02.png)";
  write_model(model);
  const std::vector<std::string> before = folder.list();
  result(detected, "--plot");
  result(given);
  EXPECT_EQ(folder.list().size(), before.size() + 1);
  model.images[2].name = "other/01.png";
  write_model(model);
  expect_failure(detected, 1, "both lead to images/01.png");
}

TEST_F(LinesProgram, AnOutputNeverReplacesGivenSegments) {
  model.images[0].name = "lines.png";
  write_model(model);
  expect_failure("lines --model model --segments given -o given", 1, "would replace the input",
                 "mv given/00.png.txt given/lines.txt;");
}

TEST_F(LinesProgram, RowsOfNoLengthOrWithNanAreDropped) {
  result(given);
  const std::string plain = folder.read("out/lines.txt");
  folder.write("given/03.png.txt", folder.read("given/03.png.txt") + "5,5,5,5\nnan,1,2,3\n");
  result(given);
  EXPECT_EQ(folder.read("out/lines.txt"), plain);
}

TEST_F(LinesProgram, ARunWithNoLineNamesTheStage) {
  expect_failure(detected + std::string("--threshold 250"), 1, "the stage 'segments' left nothing");
  expect_failure(given + std::string("--min-views 20"), 1, "Counts: 8 images, ");
  EXPECT_THAT(folder.list("out"), Not(Contains("lines.obj")));
}

TEST_F(LinesProgram, LoosePosesAreReportedWithASigma) {
  model.points.assign(20, {.position = {0, 0, 1}, .error = 3, .images = {0, 1, 2, 3, 4, 5, 6, 7}});
  write_model(model);
  const Json item = result(given);
  EXPECT_EQ(item["sfm_error_px"], 3);
  EXPECT_THAT(item["warnings"].dump(), HasSubstr("sigma_p"));
}

TEST_F(LinesProgram, WithoutRealPosesItAsksForAModel) {
  expect_failure("lines --images images -o out", 2, "SfM model is needed");
  expect_failure("lines --model images --images images -o out", 1, "SfM model is needed");
  for (PosedImage& image : model.images) image.centre = {};
  write_model(model);
  expect_failure(given, 1, "SfM model");
}

TEST_F(LinesProgram, RefusesAWrongCall) {
  expect_failure("lines --model model -o out", 2, "--images or --segments");
  expect_failure(given + std::string("--image-size 640"), 2, "--image-size must be W,H");
  expect_failure(detected + std::string("--undistorted-segments"), 2, "needs --segments");
  folder.write("m.nvm", "NVM_V3 1 00.png 50 1 0 0 0 0 0 0 0 0 0");
  expect_failure("lines --model m.nvm --segments given -o out", 1, "give --image-size W,H");
}

TEST_F(LinesProgram, ReadsWhatSegmentsWrites) {
  const double length = result(detected)["length"];
  EXPECT_GT(report("segments images -o found --plot")["counts"]["segments"], 400);
  EXPECT_THAT(folder.list("found"), IsSupersetOf({"07.segments.csv", "07.segments.png"}));
  EXPECT_NEAR(result("lines --model model --segments found -o out")["length"], length,
              0.03 * length);
}

TEST_F(LinesProgram, BenchWritesNothing) {
  const ProcessResult timed = run(std::string("bench --seconds 0.01 --json -- ") + detected);
  ASSERT_EQ(timed.code, 0) << timed.errors;
  EXPECT_GT(Json::parse(timed.output)["seconds"]["compute"], 0);
  EXPECT_THAT(folder.list("out"), IsEmpty());
}

TEST_F(Program, SegmentsAreInColmapsPixelFrame) {
  report("segments step.pgm -o out");
  EXPECT_THAT(column("out/step.segments.csv", "x1"), all_near(20, 0.05));
}

TEST_F(Program, TheSouthBuildingGivesTheSameLinesFromFourFormats) {
  CALOTYPE_REQUIRE_TEST_DATA();
  const auto length = [&](const char* name) -> double {
    return report(fmt::format("lines --model '{0}/{1}' --images '{0}/images' -o out",
                              test::test_data("lines/south").string(), name))["items"][0]["length"];
  };
  const double from_text = length("colmap_txt");
  EXPECT_NEAR(length("colmap_bin"), from_text, 1e-3 * from_text);
  EXPECT_NEAR(length("bundler.bundle.out.gz"), from_text, 0.01 * from_text);
  // The NVM file has no distortion.
  EXPECT_NEAR(length("model.nvm.gz"), from_text, 0.05 * from_text);
}

}  // namespace
}  // namespace calotype
