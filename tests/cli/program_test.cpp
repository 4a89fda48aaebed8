#include "tests/cli/program.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include <sys/xattr.h>

#include <numbers>

#include "generators/schedule/process.hpp"
#include "host/io/image.hpp"
#include "host/io/text_input.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/scratch_folder.hpp"

namespace calotype {
namespace {

using ::testing::AllOf;
using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::SizeIs;

TEST_F(Program, AFolderMayHoldEdgelListsAndAnEmptyOneFailsAlone) {
  ASSERT_EQ(run("edges step.pgm -o lists --format edg").code, 0);
  std::filesystem::create_directory(folder / "empty");
  const Json result = report("edges empty lists -o out --contours", 1);
  EXPECT_THAT(result["items"][0]["error"].get<std::string>(), HasSubstr("holds no images"));
  EXPECT_EQ(result["items"][1]["counts"]["contours"], 1);
  expect_failure("edges lists -o out --threshold 50", 2, "need an image");
}

TEST_F(Program, ResumeWithoutItsRecordStillNeedsOlderInputs) {
  folder.write("out/step.edgels.csv", "copied here");
  EXPECT_EQ(report("edges step.pgm -o out --resume")["items"][0]["status"], "skipped");
  EXPECT_EQ(report("edges gone/step.pgm -o out --resume", 1)["items"][0]["status"], "failed");
  last_write_time(std::filesystem::path(folder / "step.pgm"),
                  std::filesystem::file_time_type::clock::now() + std::chrono::hours(1));
  EXPECT_EQ(report("edges step.pgm -o out --resume")["items"][0]["status"], "done");
}

TEST_F(Program, FindsAStepOnEachDevice) {
  for (const std::string device : {"cpu", "cuda"}) {
    if (device == "cuda" && test::backends().back() != "cuda") continue;
    const Json result = report("edges step.pgm -o out --device " + device);
    EXPECT_THAT(folder.list("out"), ElementsAre("step.edgels.csv"));
    EXPECT_THAT(column("out/step.edgels.csv", "x"), all_near(19.5));
    EXPECT_THAT(column("out/step.edgels.csv", "theta"), all_near(-std::numbers::pi / 2));
    EXPECT_THAT(column("out/step.edgels.csv", "y"), SizeIs(result["counts"]["edgels"].get<int>()));
    for (const char* step : {"read", "compute", "write"}) EXPECT_GT(result["seconds"][step], 0);
  }
}

TEST_F(Program, AConstantImageGivesValidEmptyFiles) {
  folder.write("flat.pgm", "P2 1 1 255 77");
  const ProcessResult result = run(
      "edges flat.pgm -o out --contours --curvelets --format csv,npy,edg,cem,svg --plot --quiet");
  EXPECT_TRUE(result.succeeded());
  EXPECT_EQ(result.output + result.errors, "");
  EXPECT_EQ(folder.read("out/flat.edgels.csv"), "x,y,theta,strength\n");
  EXPECT_EQ(folder.read("out/flat.contours.csv"), "contour,closed,x,y,theta,strength\n");
  EXPECT_THAT(folder.read("out/flat.edgels.npy"), HasSubstr("'shape': (0, 4)"));
  EXPECT_EQ(report("edges out/flat.edg -o again")["counts"]["edgels"], 0);
}

TEST_F(Program, WritesWhatTheOptionsImply) {
  report("edges step.pgm -o a --high 5 --format toed --format svg --curvelets --plot");
  EXPECT_THAT(folder.list("a"), ElementsAre("step.chain.txt", "step.contours.csv", "step.info.txt",
                                            "step.overlay.png", "step.svg", "step.toed.txt"));
  EXPECT_THAT(column("a/step.contours.csv", "contour"), all_near(0));
}

TEST_F(Program, WritesMapsAndMovesTheOrigin) {
  report("edges step.pgm -o out --maps --origin -0.5");
  EXPECT_THAT(column("out/step.edgels.csv", "x"), all_near(19));
  const Array x = io::read_image(folder / "out/step.edgel_x.npy");
  ASSERT_EQ(x.shape(), (Dims{80, 80}));
  EXPECT_NEAR(x.at<float>(40, 39), 19, 1e-3);
}

TEST_F(Program, GroupsTheEdgelsOfAnEdgFile) {
  report("edges step.pgm -o a --contours --format csv,edg");
  report("edges a/step.edg -o b --contours");
  EXPECT_THAT(column("b/step.contours.csv", "x"), all_near(19.5));
  EXPECT_EQ(column("b/step.contours.csv", "y"), column("a/step.contours.csv", "y"));
}

TEST_F(Program, MasksComeAsOneFileOrByStem) {
  folder.write("masks/step.pgm", "P5 40 40 1\n" + std::string(400, '\1') + std::string(1200, '\0'));
  for (const std::string mask : {"masks", "masks/step.pgm"}) {
    report("edges step.pgm -o out --mask " + mask);
    EXPECT_THAT(column("out/step.edgels.csv", "y"), all_near(4.5, 5.01));
  }
  folder.write("small.pgm", "P2 1 1 1 1");
  expect_failure("edges step.pgm -o out --mask small.pgm", 1, "small.pgm has 1 x 1 pixels");
  expect_failure("edges small.pgm -o out --mask masks", 1, "masks/small.*");
}

TEST_F(Program, ResumeTellsAMaskFromAnOrientation) {
  const std::string call = "edges step.pgm -o out --input probability --resume ";
  report(call + "--mask step.pgm");
  EXPECT_EQ(report(call + "--mask step.pgm")["items"][0]["status"], "skipped");
  EXPECT_EQ(report(call + "--orientation step.pgm")["items"][0]["status"], "done");
}

TEST_F(Program, FlagsBeatTheConfigFile) {
  folder.write(
      "my.cfg",
      "\xef\xbb\xbf# mine\r\nsigma = 3\r\nOPTICAL_SIGMA=\"1\"\r\ncurvature-correction = True\n"
      "contours = true\nformat = svg\noutput = out\n");
  const Json options =
      report("edges step.pgm --config my.cfg --sigma 1.5 --no-contours --format npy")["options"];
  EXPECT_EQ(options["sigma"], 1.5);
  EXPECT_EQ(options["optical_sigma"], 1);
  EXPECT_EQ(options["curvature_correction"], true);
  EXPECT_EQ(options["contours"], false);
  EXPECT_THAT(folder.list("out"), ElementsAre("step.edgels.npy"));
}

TEST_F(Program, AWrongCallNamesItsCauseAndWritesNothing) {
  folder.write("bad.cfg", "sigmo = 3\n");
  folder.write("other/step.pgm", step_image());
  const std::pair<const char*, const char*> cases[] = {
      {"--min-length -1", "--min-length must be a number from 0 up, not '-1'"},
      {"--sigma", "--sigma"},
      {"--sig 2", "--sig"},
      {"--grid 3", "grid"},
      {"--format pdf", "not 'pdf'"},
      {"--device tpu", "not 'tpu'"},
      {"--threads -1", "--threads"},
      {"--mask ''", "--mask"},
      {"--orientation step.pgm", "--input probability"},
      {"--config gone.cfg", "gone.cfg"},
      {"--config bad.cfg", "bad.cfg: unknown option 'sigmo'"},
      {"other", "step.pgm and other/step.pgm would both write out/step.edgels.csv"}};
  for (const auto& [words, cause] : cases)
    expect_failure(fmt::format("edges step.pgm -o out {}", words), 2, cause);
  expect_failure("", 2, "Usage");
  expect_failure("egdes", 2, "'egdes' is not a command");
  expect_failure("edges step.pgm", 2, "-o");
  expect_failure("edges -o out", 2, "at least one image");
  expect_failure("bench nothing", 2, "not a pipeline");
  expect_failure("bench --workload 8k", 2, "no workload '8k'");
  expect_failure("bench -- devices", 2, "no compute step");
  EXPECT_THAT(folder.list("out"), IsEmpty());
}

TEST_F(Program, AnOutputNeverReplacesAnInput) {
  const std::string edg = "WIDTH=4\nHEIGHT=4\nEDGE_COUNT=0\n";
  folder.write("a.edg", edg);
  std::filesystem::create_directory_symlink(".", folder / "link");
  for (const std::string output : {".", "link", "new/.."}) {
    expect_failure("edges a.edg --format edg -o " + output, 2, "would replace the input a.edg");
  }
  EXPECT_EQ(folder.read("a.edg"), edg);
}

TEST_F(Program, BadItemsAreReportedAndTheRestFinish) {
  folder.write("in/a.pgm", step_image().substr(0, 900));
  folder.write("in/b.PGM", step_image());
  folder.write("in/c.png", "");
  folder.write("in/notes.txt", "not an input");
  const ProcessResult result = run("edges in gone.png step.pgm -o out --quiet");
  EXPECT_EQ(result.code, 1);
  EXPECT_THAT(result.errors, AllOf(HasSubstr("in/a.pgm: the file is truncated"),
                                   HasSubstr("in/c.png: the file is empty"),
                                   HasSubstr("gone.png: cannot read"), Not(HasSubstr("notes"))));
  EXPECT_THAT(folder.list("out"), ElementsAre("b.edgels.csv", "step.edgels.csv"));
  EXPECT_EQ(report("edges gone.png -o out", 1)["items"][0]["status"], "failed");
}

TEST_F(Program, AFullDiskLeavesNoneOfTheItemsFiles) {
  // The edgels fit in 8 blocks; the maps do not.
  expect_failure("edges step.pgm -o out --maps", 1, "out/step.gradient_x.npy: cannot write",
                 "ulimit -f 8;");
  EXPECT_THAT(folder.list("out"), IsEmpty());
  expect_failure("edges step.pgm -o step.pgm", 1, "cannot write");
  expect_failure("devices >/dev/full", 1, "standard output");
}

TEST_F(Program, AMissingGpuIsAFailedJob) {
  expect_failure("edges step.pgm -o out --device cuda:99", 1, "calotype: ");
  EXPECT_THAT(folder.list("out"), IsEmpty());
}

TEST_F(Program, ResumeSkipsOnlyWhatIsWholeAndCurrent) {
  const auto status = [&](const std::string& options) {
    return report("edges . -o . --format csv,npy --resume " + options)["items"][0]["status"];
  };
  EXPECT_EQ(status(""), "done");
  EXPECT_EQ(status("--threads 1"), "skipped");
  std::filesystem::remove(folder / "step.edgels.npy");
  EXPECT_EQ(status(""), "done");
  EXPECT_THAT(folder.list(), ElementsAre("step.edgels.csv", "step.edgels.npy", "step.pgm"));

  if (setxattr((folder / "step.pgm").c_str(), "user.test", "1", 1, 0) != 0) {
    GTEST_SKIP() << "this file system keeps no extended attributes";
  }
  EXPECT_EQ(status("--sigma 3"), "done");
  folder.write("step.pgm", step_image('d') + '\n');
  EXPECT_EQ(status("--sigma 3"), "done");
  EXPECT_EQ(status("--sigma 3"), "skipped");
}

TEST_F(Program, OddFileNamesStayText) {
  folder.write("in/<a \"b\">\n\xff.pgm", step_image());
  EXPECT_EQ(report("edges in -o out")["items"][0]["input"], "in/<a \"b\">\n\xef\xbf\xbd.pgm");
  EXPECT_THAT(folder.list("out"), ElementsAre("<a \"b\">\n\xff.edgels.csv"));
}

TEST_F(Program, EachHelpOpensWithAnExample) {
  for (const std::string command : {"edges", "convolve", "subtract", "clean", "dic", "strain",
                                    "track", "lines", "segments", "bench", "demo", "devices"}) {
    EXPECT_THAT(run(command + " --help").output, ::testing::StartsWith("calotype " + command));
  }
  const std::string help = run("edges -h").output;
  folder.write("photo.png", step_image());
  EXPECT_TRUE(run(help.substr(9, help.find('\n') - 9)).succeeded());
  EXPECT_EQ(report("devices")["cpu"]["profile"], capabilities(false).cpu_profile);
}

TEST_F(Program, BenchTimesAnyCommandAndWritesNothing) {
  const Json result = report("bench --seconds 0 --kernels -- edges step.pgm -o out --threads 1");
  EXPECT_GT(result["seconds"]["compute"], 0);
  EXPECT_EQ(result["threads"], 1);
  EXPECT_THAT(result["workloads"][0]["kernels"].size(), ::testing::Gt(0));
  EXPECT_THAT(folder.list(), ElementsAre("step.pgm"));
}

TEST_F(Program, BenchJudgesTheNamedRows) {
  const Json rows = report(
      "bench edges --seconds 0 --workload 481x321,line-error --peer 481x321=1e9")["workloads"];
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(rows[0]["peer"], 1e9);
  EXPECT_EQ(rows[0]["verdict"], "goal");
  EXPECT_THAT(rows[1]["measured"].get<double>(), DoubleNear(0.003, 0.001));
  EXPECT_THAT(run("bench --workload line-error", "unset CALOTYPE_TEST_DATA;").output,
              HasSubstr("synthetic"));
}

TEST_F(Program, TheDemoPageLinksOnlyToFilesThatExist) {
  EXPECT_LT(report("demo -o demo")["figures"]["edges"]["disc_error_pixels"], 0.02);
  const std::string page = folder.read("demo/index.html");
  int links = 0;
  for (io::Words pieces(page, "\""); !pieces.done();) {
    if (!pieces.next().ends_with("href=")) continue;
    const std::string target(pieces.next());
    EXPECT_THAT(folder.read("demo/" + target), Not(IsEmpty())) << target;
    ++links;
  }
  EXPECT_GE(links, 3);
}

}  // namespace
}  // namespace calotype
