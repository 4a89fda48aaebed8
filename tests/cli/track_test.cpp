// `calotype track`, from file to file, and the dic pipeline's demo and table.
#include <cmath>

#include "host/io/npy.hpp"
#include "host/scenes/speckles.hpp"
#include "tests/cli/program.hpp"
#include "tests/support/test_data.hpp"

namespace calotype {
namespace {

using namespace ::testing;

constexpr const char* report_file = "out/track.csv";

/// The frames f0, f1, f2 and f10 move by (0.75, -0.5) from one to the next.
class TrackProgram : public Program {
 protected:
  TrackProgram() {
    for (int steps = 0; const char* name : {"f0.npy", "f1.npy", "f2.npy", "f10.npy"}) {
      const auto motion = scenes::rigid_motion({}, 0, {0.75 * steps, -0.5 * steps});
      write(name, scenes::speckles(96, 96, {}, scenes::origin_under(motion)));
      ++steps;
    }
  }

  void write(const std::string& name, const View& image) const {
    io::OutputSet files;
    io::write_npy(files.add(folder / name), image);
    files.commit();
  }

  static std::string call(const std::string& rest) {
    return "track f0.npy -o out --rectangle 20,20,75,75 " + rest;
  }

  static auto near(const std::vector<double>& values, double tolerance = 0.03) {
    return Pointwise(NanSensitiveDoubleNear(tolerance), values);
  }
};

TEST_F(TrackProgram, WritesARowForEachFrameAndSector) {
  const Json result = report(
      "track f0.npy f1.npy f10.npy f2.npy -o out --rectangle 20,20,75,75,2,1 --model uv --plot");
  EXPECT_EQ(result["counts"]["ok"], 6);
  EXPECT_THAT(folder.read(report_file),
              StartsWith("Frame#,und_file_string,def_file_string,und_global_center_x,"
                         "und_global_center_y,und_center_x,und_center_y,def_global_center_x,"
                         "def_global_center_y,def_center_x,def_center_y,parameter_0,parameter_1,"
                         "Initial_guess_0,Initial_guess_1,und_global_angle(rad),"
                         "def_global_angle(rad),und_angle(rad),def_angle(rad),def_angle(deg),chi,"
                         "number_of_points,iterations,error_status,error_code,sector,zncc,status\n"
                         "0,f0.npy,f1.npy,"));
  EXPECT_THAT(column(report_file, "Frame#"), ElementsAre(0, 0, 1, 1, 2, 2));
  EXPECT_THAT(column(report_file, "sector"), ElementsAre(0, 1, 0, 1, 0, 1));
  EXPECT_THAT(column(report_file, "parameter_0"), near({0.75, 0.75, 1.5, 1.5, 2.25, 2.25}));
  EXPECT_THAT(column(report_file, "number_of_points"), Each(28 * 56));
  EXPECT_THAT(folder.list("out"), ElementsAre("track.angle.png", "track.csv", "track.json",
                                              "track.png", "track.shift.png"));
}

TEST_F(TrackProgram, LagrangianRowsAndSettingsNameThePreviousFrame) {
  report(call("f1.npy f2.npy --description lagrangian"));
  EXPECT_THAT(folder.read(report_file), HasSubstr("\n1,f1.npy,f2.npy,"));
  EXPECT_THAT(column(report_file, "def_center_x"), near({48.25, 49}, 0.05));
  const Json settings = Json::parse(folder.read("out/track.json"));
  EXPECT_EQ(settings["options"]["reference"], "previous");
  EXPECT_EQ(settings["domains"][0], "rectangle 20,20,75,75");
}

TEST_F(TrackProgram, WritesEachSectorsPoints) {
  report(call("f1.npy --model uv --write-points"));
  std::vector<double> moved = column("out/track.points.csv", "und_y");
  EXPECT_THAT(moved, SizeIs(56 * 56));
  for (double& y : moved) y -= 0.5;
  EXPECT_THAT(column("out/track.points.csv", "def_y"), near(moved));
}

TEST_F(TrackProgram, ABadFrameIsNamedAndTheOthersAreKept) {
  folder.write("f2.npy", "not an image");
  expect_failure(call("f1.npy f2.npy step.pgm f10.npy"), 1, "f2.npy");
  EXPECT_THAT(column(report_file, "error_code"), ElementsAre(0, 7, 7, 0));
  EXPECT_THAT(column(report_file, "parameter_0"), near({0.75, NAN, NAN, 2.25}));
  expect_failure(call("f1.npy f2.npy step.pgm f10.npy --resume"), 1, "step.pgm");

  expect_failure(call("f1.npy f2.npy f10.npy --on-error stop_all --plot"), 1, "stopped");
  EXPECT_THAT(column(report_file, "error_code"), ElementsAre(0, 7));
  expect_failure(call("f2.npy --plot"), 1, "1 of 1 frames");
}

TEST_F(TrackProgram, AFailedSectorFailsTheJobOnlyIfItStopsTheSeries) {
  write("other.npy", scenes::speckles(96, 96, {.seed = 5}));
  EXPECT_THAT(report(call("other.npy f1.npy"))["items"][0]["warnings"], SizeIs(1));
  EXPECT_THAT(column(report_file, "error_status"), ElementsAre(1, 0));
  expect_failure(call("other.npy f1.npy --on-error stop_all"), 1, "other.npy");
  EXPECT_THAT(column(report_file, "error_status"), ElementsAre(1));
}

TEST_F(TrackProgram, FileNamesStayWithinTheirCells) {
  folder.write("=a,\"b\n.npy", folder.read("f1.npy"));
  report(call("=a*"));
  EXPECT_THAT(folder.read(report_file), HasSubstr("\n0,f0.npy,\"./=a,\"\"b?.npy\","));
}

TEST_F(TrackProgram, ResumeSkipsOnlyTheSameCall) {
  report(call("f1.npy"));
  EXPECT_EQ(report(call("f1.npy --resume"))["items"][0]["status"], "skipped");
  EXPECT_EQ(report(call("f1.npy f2.npy --resume"))["items"][0]["status"], "done");
}

TEST_F(TrackProgram, WrongCallsLeaveNothing) {
  expect_failure("track f0.npy f1.npy -o out", 2, "--rectangle");
  expect_failure("track f0.npy f1.npy -o out --annulus 1,2", 2, "--annulus");
  expect_failure("track none.png f1.npy -o out --annulus 48,48,0,20", 1, "none.png");
  EXPECT_NE(run("track f0.npy f1.npy -o out --rectangle 20,20,200,75").code, 0);
  EXPECT_THAT(folder.list("out"), IsEmpty());
}

TEST_F(TrackProgram, BenchTimesTheFirstPair) {
  EXPECT_EQ(run("bench --seconds 0 -- " + call("f1.npy f2.npy")).code, 0);
  EXPECT_THAT(folder.list("out"), IsEmpty());
}

TEST_F(TrackProgram, TheWheelsAngleRunsOnThroughAWholeTurn) {
  CALOTYPE_REQUIRE_TEST_DATA();
  report(fmt::format("track '{}'/wheel_*.png -o out --annulus 126,126,0,110 --model uvq",
                     test::test_data("dic").string()));
  std::vector<double> angles(18);
  for (double wanted = 0; double& angle : angles) angle = wanted -= 20;
  EXPECT_THAT(column(report_file, "def_angle(deg)"), near(angles, 0.1));
}

TEST_F(Program, TheDicDemoIsNearItsTruth) {
  const Json figures = report("demo dic -o demo")["figures"]["dic"];
  EXPECT_LT(figures["error_pixels"], 0.03);
  EXPECT_GT(figures["valid_percent"], 95);
  EXPECT_THAT(folder.list("demo/dic/plate"), IsSupersetOf({"loaded.dic.png", "loaded.strain.png"}));
  EXPECT_THAT(column("demo/dic/ring/track.csv", "error_code"), AllOf(SizeIs(24), Each(0)));
}

}  // namespace
}  // namespace calotype
