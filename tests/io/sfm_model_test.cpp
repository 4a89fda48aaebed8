// Reading SfM models and 2D segments.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <map>
#include <random>

#include "host/io/lines/read_model.hpp"
#include "host/io/lines/segment_files.hpp"
#include "host/io/lines/write_colmap.hpp"
#include "host/io/picture.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch_folder.hpp"
#include "tests/support/test_data.hpp"

namespace calotype {
namespace {

using namespace ::testing;
using Model = Camera::Model;
using Files = std::map<std::string, std::string>;

template <class... Values>
std::string bytes_of(const Values&... values) {
  return (std::string(reinterpret_cast<const char*>(&values), sizeof values) + ...);
}

// One scene in every format. Cameras of 100 x 80 pixels with f = 50 stand at the origin and at
// (1, 0, 0), the second turned half round its axis. The point (1, 2, 10) belongs at (55, 50) and
// (50, 30), and is seen 1 and 3 pixels lower.

Files colmap_text() {
  return {{"cameras.txt", "# cameras\r\n\r\n7 SIMPLE_PINHOLE 100 80 50 50 40\r\n\r\n"},
          {"images.txt",
           "# images\r\n9 1 0 0 0 0 0 0 7 a b.jpg\r\n55 51 4 1 1 -1\r\n\r\n"
           "2 0 0 0 1 1 0 0 7 sub/c.jpg\r\n50 33 4\r\n"},
          {"points3D.txt", "4 1 2 10 0 0 0 2 9 0 2 0\r\n"}};
}

Files colmap_binary() {
  using Pose = std::array<double, 7>;
  const std::string nul(1, '\0');
  return {{"cameras.bin", bytes_of(1L, 7, 0, 100L, 80L, 50.0, 50.0, 40.0)},
          {"images.bin", bytes_of(2L, 9, Pose{1, 0, 0, 0, 0, 0, 0}, 7) + "a b.jpg" + nul +
                             bytes_of(1L, 55.0, 51.0, 4L, 2, Pose{0, 0, 0, 1, 1, 0, 0}, 7) +
                             "sub/c.jpg" + nul + bytes_of(1L, 50.0, 33.0, 4L)},
          {"points3D.bin", bytes_of(1L, 4L, 1.0, 2.0, 10.0, 'r', 'g', 'b', 2.0, 2L, 9, 0, 2, 0)}};
}

Files nvm(const std::string& track = "0 0 5 11 1 0 0 -7") {
  return {{"m.nvm",
           "NVM_V3\n\n2\na b.jpg 50 1 0 0 0 0 0 0 0 0\nsub/c.jpg\t50 0 0 0 1\n1 0 0 0 0\n\n1\n"
           "1 2 10 0 0 0 2 " +
               track + "\n\n0\n#the last part\n0\n"}};
}

Files bundler() {
  return {{"bundle.out",
           "# Bundle file v0.3\n3 1\n50 0 0\n1 0 0\n0 -1 0\n0 0 -1\n0 0 0\n"
           "0 0 0\n0 0 0\n0 0 0\n0 0 0\n0 0 0\n50 0 0\n-1 0 0\n0 1 0\n0 0 -1\n1 0 0\n"
           "1 2 10\n0 0 0\n2 0 0 5 -11 2 0 0 7\n"},
          {"list.txt", "a b.jpg 0 50\nunposed.jpg\nsub/c.jpg\n"}};
}

Files openmvg(const std::string& type = "pinhole", const std::string& more = "") {
  const auto view = [](int id, const char* folder, const char* name) {
    return fmt::format(R"({{"key":{0},"value":{{"ptr_wrapper":{{"data":{{"local_path":"{1}",
      "filename":"{2}","id_view":{0},"id_intrinsic":{3},"id_pose":{0}}}}}}}}})",
                       id, folder, name, id / 2);
  };
  const std::string lens = R"("ptr_wrapper":{"data":{)" + more + R"("value0":{"width":100,
    "height":80,"focal_length":50,"principal_point":[49.5,39.5]}}}}})";
  return {{"sfm_data.json",
           R"({"views":[)" + view(0, "", "a b.jpg") + ',' + view(1, "", "unposed.jpg") + ',' +
               view(2, "/sub", "c.jpg") + R"(],"intrinsics":[
    {"key":0,"value":{"polymorphic_id":2147483649,"polymorphic_name":")" +
               type + "\"," + lens + R"(,{"key":1,"value":{"polymorphic_id":1,)" + lens + R"(],
    "extrinsics":[{"key":0,"value":{"rotation":[[1,0,0],[0,1,0],[0,0,1]],"center":[0,0,0]}},
                  {"key":2,"value":{"rotation":[[-1,0,0],[0,-1,0],[0,0,1]],"center":[1,0,0]}}],
    "structure":[{"key":0,"value":{"X":[1,2,10],"observations":[{"key":0,"value":{"x":[54.5,50.5]}},
      {"key":1,"value":{"x":[0,0]}},{"key":2,"value":{"x":[49.5,32.5]}}]}}]})"}};
}

std::vector<Files> all_formats() {
  return {colmap_text(), colmap_binary(), nvm(), nvm("0 0 55 51 1 0 50 33"), bundler(), openmvg()};
}

SfmModel read(const Files& files) {
  const test::ScratchFolder folder;
  for (const auto& [name, content] : files) folder.write("model/" + name, content);
  return io::read_model(folder / "model",
                        {.size_of = [](const std::string&) { return io::ImageSize{100, 80}; }});
}

Files with(Files files, const std::string& name, const std::string& old, const std::string& text) {
  std::string& content = files.at(name);
  content.replace(content.find(old), old.size(), text);
  return files;
}

void expect_refusal(const Files& files, const std::string& words) {
  EXPECT_THAT([&] { read(files); }, test::fails_with(Error::Kind::invalid_input, words));
}

void expect_same_poses(const SfmModel& model, const SfmModel& other, double tolerance) {
  ASSERT_EQ(model.images.size(), other.images.size());
  for (const PosedImage& image : model.images) {
    const auto match = std::ranges::find(other.images, image.name, &PosedImage::name);
    ASSERT_NE(match, other.images.end()) << image.name;
    EXPECT_THAT(image.rotation, Pointwise(DoubleNear(tolerance), match->rotation));
    EXPECT_THAT(image.centre, Pointwise(DoubleNear(tolerance), match->centre));
  }
}

double mean_error(const SfmModel& model) {
  double sum = 0;
  for (const ScenePoint& point : model.points) sum += point.error;
  return sum / model.points.size();
}

TEST(SfmModelFile, EveryFormatGivesTheSameScene) {
  SfmModel truth;
  truth.images = {
      {.name = "a b.jpg"},
      {.name = "sub/c.jpg", .rotation = {-1, 0, 0, 0, -1, 0, 0, 0, 1}, .centre = {1, 0, 0}}};
  for (const Files& files : all_formats()) {
    SCOPED_TRACE(files.begin()->first);
    const SfmModel model = read(files);
    expect_same_poses(model, truth, 1e-12);
    const Camera& camera = model.cameras.at(model.images.at(1).camera);
    EXPECT_THAT(camera, FieldsAre(_, 100, 80, _));
    EXPECT_THAT(project(camera, {1, 2, 10}).value(), Pointwise(DoubleNear(1e-9), {55.0, 50.0}));
    EXPECT_THAT(model.points,
                ElementsAre(FieldsAre(Vector3{1, 2, 10}, DoubleNear(2, 1e-9), ElementsAre(0, 1))));
  }
}

TEST(SfmModelFile, IdsAreColmapsOrTheIndexInTheFile) {
  EXPECT_EQ(read(colmap_text()).images[0].id, 9);
  EXPECT_EQ(read(colmap_binary()).images[0].id, 9);
  EXPECT_EQ(read(nvm()).images[1].id, 1);
  EXPECT_EQ(read(bundler()).images[1].id, 2);
  Files unlisted = bundler();
  unlisted.erase("list.txt");
  EXPECT_EQ(read(unlisted).images[1].name, "00000002.jpg");
}

TEST(SfmModelFile, FindsANewerColmapModelBelowTheFolder) {
  for (const Files& files : {colmap_text(), colmap_binary()}) {
    Files project{{"images/a b.jpg", "x"}};
    for (const auto& [name, content] : files) project["sparse/0/" + name] = content;
    project["sparse/0/rigs.txt"] = "1 1 CAMERA 7\n";
    project["sparse/0/frames.txt"] = "1 1 1 0 0 0 0 0 0 1 CAMERA 7 9\n";
    project["sparse/0/rigs.bin"] = bytes_of(1L, 1, 1, 0, 7);
    project["sparse/0/frames.bin"] = bytes_of(0L);
    expect_same_poses(read(project), read(files), 0);
  }
}

TEST(SfmModelFile, PosesNeedNoPointsNorKeypoints) {
  Files files = colmap_text();
  files["images.txt"] = "9 1 0 0 0 0 0 0 7 a.jpg\n\n2 1 0 0 0 1 0 0 7 b.jpg";
  for (const char* points : {"", "# none\n"}) {
    files["points3D.txt"] = points;
    EXPECT_THAT(read(files), FieldsAre(SizeIs(1), SizeIs(2), IsEmpty()));
  }
  files.erase("points3D.txt");
  EXPECT_THAT(read(files), FieldsAre(SizeIs(1), SizeIs(2), IsEmpty()));
}

TEST(SfmModelFile, ReadsEveryCameraModelOfColmap) {
  constexpr std::array counts{3, 4, 4, 5, 8, 8, 12, 5, 4, 5, 12, 16, 4, 5, 3, 4, 6, 2};
  for (int number = 0; number < Camera::colmap_models; ++number) {
    const auto model = static_cast<Model>(number);
    Files text = colmap_text();
    Files binary = colmap_binary();
    text["cameras.txt"] = fmt::format("7 {} 100 80", name_of(model));
    binary["cameras.bin"] = bytes_of(1L, 7, number, 100L, 80L);
    std::vector<double> parameters(counts.at(number), 0.5);
    parameters[0] = 100;
    parameters[1] = 80;
    for (const double parameter : parameters) {
      text["cameras.txt"] += fmt::format(" {}", parameter);
      binary["cameras.bin"] += bytes_of(parameter);
    }
    EXPECT_THAT(read(text).cameras, ElementsAre(FieldsAre(model, 100, 80, parameters)));
    EXPECT_THAT(read(binary).cameras, ElementsAre(FieldsAre(model, 100, 80, parameters)));
  }
}

TEST(SfmModelFile, ReadsEveryCameraModelOfOpenMvg) {
  const auto expect = [](const Files& files, Model model, const std::vector<double>& parameters) {
    EXPECT_THAT(read(files).cameras, AllOf(SizeIs(2), Each(FieldsAre(model, 100, 80, parameters))));
  };
  expect(openmvg("pinhole_radial_k1", R"("disto_k1":[1],)"), Model::simple_radial, {50, 50, 40, 1});
  expect(openmvg("pinhole_radial_k3", R"("disto_k3":[1,2,3],)"), Model::full_opencv,
         {50, 50, 50, 40, 1, 2, 0, 0, 3, 0, 0, 0});
  expect(openmvg("pinhole_brown_t2", R"("disto_t2":[1,2,3,4,5],)"), Model::full_opencv,
         {50, 50, 50, 40, 1, 2, 4, 5, 3, 0, 0, 0});
  expect(openmvg("fisheye", R"("fisheye":[1,2,3,4],)"), Model::opencv_fisheye,
         {50, 50, 50, 40, 1, 2, 3, 4});
  expect(openmvg("spherical"), Model::equirectangular, {100, 80});
  expect_refusal(openmvg("other"), "sfm_data.json: intrinsics[0]: 'other' is no known type");
}

TEST(SfmModelFile, WrittenColmapTextReadsBack) {
  SfmModel model = read(colmap_text());
  model.images[0].rotation = {0, 0.6, 0.8, 0, 0.8, -0.6, -1, 0, 0};
  model.images[0].centre = {500000.25, 5200000.5, 300};
  const test::ScratchFolder folder;
  io::OutputSet files;
  io::write_colmap_text(files, folder / "m", model);
  files.commit();
  const SfmModel again = io::read_model(folder / "m/images.txt");
  expect_same_poses(again, model, 1e-8);
  EXPECT_THAT(again.points, ElementsAre(FieldsAre(Vector3{1, 2, 10}, 2, ElementsAre(0, 1))));
}

TEST(SfmModelFile, AFaultIsNamedWithItsPlace) {
  const Files text = colmap_text();
  expect_refusal(with(text, "cameras.txt", "SIMPLE_", "X"), "cameras.txt: line 3: 'XPINHOLE'");
  expect_refusal(with(text, "cameras.txt", " 40", ""), "line 3: the row ends before one of the 3");
  expect_refusal(with(text, "cameras.txt", " 40", " 40 1"), "line 3: the camera has more");
  expect_refusal(with(text, "cameras.txt", "80 50", "80 0"), "line 3: camera 7: ");
  expect_refusal(with(text, "images.txt", "9 1", "9 0"), "line 2: the quaternion");
  expect_refusal(with(text, "images.txt", "9 1", "9 nan"), "line 2: 'nan' cannot be");
  expect_refusal(with(text, "images.txt", "7 sub", "8 sub"), "line 5: image 2 has camera 8");
  expect_refusal(with(text, "images.txt", "2 0 0", "9 0 0"), "line 5: image 9 is listed twice");
  expect_refusal(with(text, "images.txt", "sub/c", "a b"), "line 5: two images are named");
  expect_refusal(with(text, "images.txt", "55 51 4 1 1 -1\r\n\r\n", ""), "needs an empty row");
  expect_refusal(with(text, "points3D.txt", " 9 ", " 3 "), "line 1: a point is seen in image 3");
  expect_refusal(with(colmap_binary(), "images.bin", bytes_of(2L), bytes_of(1L << 60)),
                 "images.bin: byte 0: the number of images is 1152921504606846976, more than");
  expect_refusal(with(colmap_binary(), "cameras.bin", bytes_of(7, 0), bytes_of(7, 18)),
                 "cameras.bin: byte 12: 18 is not one of COLMAP's");
  expect_refusal(with(nvm(), "m.nvm", "\n2\n", "\n2000000000\n"), "m.nvm: line 3: the number of");
  expect_refusal(with(bundler(), "bundle.out", "\n1 0 0", "\n2 0 0"), "matrix is no rotation");
  expect_refusal(with(bundler(), "list.txt", "unposed.jpg\n", ""), "the list has 2 images");
  expect_refusal(with(openmvg(), "sfm_data.json", "center", "c"), "extrinsics[0]: key 'center'");
  expect_refusal(with(openmvg(), "sfm_data.json", "[", "]"), "at line 1, column 10");
}

TEST(SfmModelFile, SaysWhatAFolderLacks) {
  expect_refusal({{"a.jpg", "x"}}, "An SfM model is needed");
  expect_refusal({{"cameras.txt", "#"}, {"images.txt", "#"}}, "no posed image");
  expect_refusal({{"cameras.txt", "#"}}, "needs both cameras and images");
  expect_refusal({{"a.nvm", "x"}, {"b.out", "x"}}, "several models");
}

TEST(SfmModelFile, DamageGivesAnErrorOrAModel) {
  std::mt19937 random(8);  // NOLINT(bugprone-random-generator-seed): the same cases each time
  const auto attempt = [](const Files& files) {
    try {
      const SfmModel model = read(files);
      for (const ScenePoint& point : model.points) {
        EXPECT_THAT(point.images, Each(AllOf(Ge(0), Lt(std::ssize(model.images)))));
      }
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), HasSubstr("/model"));
    }
  };
  for (const Files& files : all_formats()) {
    for (const auto& [name, content] : files) {
      for (int round = 0; round < 100; ++round) {
        Files damaged = files;
        constexpr std::string_view likely = "0123456789-e. \n\xff\x7f";
        const char letter =
            round % 2 == 0 ? likely[random() % likely.size()] : static_cast<char>(random());
        damaged[name][random() % content.size()] = letter;
        attempt(damaged);
        damaged[name] = content.substr(0, random() % content.size());
        attempt(damaged);
      }
    }
  }
}

TEST(SfmModelFile, TheSouthBuildingAgreesInFourFormats) {
  CALOTYPE_REQUIRE_TEST_DATA();
  const auto south = test::test_data("lines/south");
  const io::ModelHints hints{.size_of = [&](const std::string& name) {
    return io::read_image_size(south / "images" / name);
  }};
  const SfmModel text = io::read_model(south / "colmap_txt");
  EXPECT_EQ(text.images.size(), 26);
  for (const char* name : {"colmap_bin", "model.nvm.gz", "bundler.bundle.out.gz"}) {
    SCOPED_TRACE(name);
    const SfmModel model = io::read_model(south / name, hints);
    expect_same_poses(model, text, 1e-9);
    EXPECT_THAT(model.cameras, Each(FieldsAre(_, 1024, 768, _)));
    EXPECT_EQ(model.points.size(), 1478);
    EXPECT_NEAR(mean_error(model), mean_error(text), 0.15);
  }
}

TEST(ImageSize, ComesFromTheHeaderOrThePixels) {
  const test::ScratchFolder folder;
  const std::vector<std::uint8_t> pixels(600);
  io::OutputSet files;
  io::write_png(files.add(folder / "a.png"), View(pixels.data(), {2, 300}));
  files.commit();
  EXPECT_THAT(io::read_image_size(folder / "a.png"), FieldsAre(300, 2));
  EXPECT_THAT(io::read_image_size(folder.write("a.pgm", "P5 3 1 255\nabc")), FieldsAre(3, 1));
  EXPECT_THAT([&] { io::read_image_size(folder.write("a.jpg", "\xff\xd8\xff\xe0")); },
              test::fails_with(Error::Kind::invalid_input, "a.jpg: the file is truncated"));
}

std::vector<double> segments_in(const std::string& text) {
  const test::ScratchFolder folder;
  const Array ends = io::read_segments(folder.write("s.txt", text));
  return {ends.pointer<double>(), ends.pointer<double>() + ends.size()};
}

TEST(SegmentFile, IsReadAsToolsWriteIt) {
  for (const char* text :
       {"1 2 3 4.5\n5 6 7 8", "1,2,3,4.5,9\r\n\r\n5,6,7,8,9\r\n",
        "# note\n 1\t2\t3\t45e-1\n5\t6\t7\t8\n", "id,X2,Y2,X1,Y1\n0,3,4.5,1,2\n1,7,8,5,6\n",
        "# x0 y0 x1 y1\n1 2 3 4.5 # a\n5 6 7 8\n", "ax;ay;bx;by\n1;2;3;4.5\n5;6;7;8\n"}) {
    EXPECT_THAT(segments_in(text), ElementsAre(1, 2, 3, 4.5, 5, 6, 7, 8)) << text;
  }
  EXPECT_THAT(segments_in(""), IsEmpty());
  EXPECT_THAT(segments_in("x1,y1,x2,y2\n"), IsEmpty());
  EXPECT_THAT(segments_in("nan 1 inf 1\n"), ElementsAre(IsNan(), 1, IsNan(), 1));
}

TEST(SegmentFile, WhatCouldBeMisreadIsRefused) {
  for (const char* text : {"\n1 2 3\n", "\n1,5;2,5;3,5;4,5\n", "\nn,a,b,c,d\n0,1,2,3,4\n",
                           "1 2 3 4\nend\n", "\nother text\n", "\n#N/A,2,3,4\n"}) {
    EXPECT_THAT([&] { segments_in(text); },
                test::fails_with(Error::Kind::invalid_input, "s.txt: line 2"))
        << text;
  }
}

}  // namespace
}  // namespace calotype
