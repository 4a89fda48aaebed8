// `calotype tune` and the generator programs, as a user runs them.
#include <gmock/gmock.h>

#include "host/cli/edges/edges.hpp"
#include "host/scenes/texture.hpp"
#include "tests/cli/program.hpp"

namespace calotype {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;

class TuneCommand : public Program {};

class Generators : public Program {
 protected:
  void SetUp() override {
    if (!fs::exists(generators)) GTEST_SKIP() << "the test program is not in its build tree";
  }

  /// Runs a generator on a whole schedule, with the user's laid over it.
  ProcessResult generate(const std::string& mode, const std::string& overlay) const {
    const std::string whole =
        R"({"format": 1, "knobs": {"rows": 4, "down_vectors": 2, "across_vectors": 4}})";
    return run_process({generators / "common_smooth", mode, "generic", folder / "out",
                        folder.write("shipped.json", whole), folder.write("mine.json", overlay)});
  }

  fs::path generators = fs::read_symlink("/proc/self/exe").parent_path() / "../libexec/calotype";
};

TEST_F(TuneCommand, ListsTheKnobsWithTheirValues) {
  EXPECT_THAT(run("tune --list").output,
              AllOf(HasSubstr("edges_suppress (generated)"),
                    HasSubstr("edges_collect (hand-written)"), HasSubstr("band_rows")));
  const Json kernels = report("tune --list edges --kernel common_smooth")["kernels"];
  ASSERT_EQ(kernels.size(), 1U);
  EXPECT_EQ(kernels[0]["knobs"]["rows"]["allowed"], Json({1, 2, 4}));
}

TEST_F(TuneCommand, NamesWhatIsWrongWithACall) {
  expect_failure("tune -o t", 2, "one pipeline");
  expect_failure("tune edges", 2, "-o DIR");
  expect_failure("tune edges -o t --kernel edges_supress", 2, "edges_suppress");
  expect_failure("tune -o t -- edges missing.png", 1, "missing.png");
  expect_failure("tune -o t --kernel edges_maps -- edges step.pgm", 2, "uses none");
  EXPECT_FALSE(fs::exists(folder / "t")) << "a failed call must leave the folder free";
  expect_failure("tune edges -o u --step choose", 1, "no measurements");
  expect_failure("tune -o v --kernel common_smooth --generators nowhere -- edges step.pgm", 1,
                 "no generator");
}

TEST_F(Generators, ABundleIsBuiltMeasuredWithoutThemAndChosenFrom) {
  const auto call = [](const std::string& step) {
    return fmt::format(
        "tune -o bundle --json --kernel common_smooth --no-baselines --step {} -- edges step.pgm",
        step);
  };
  ASSERT_EQ(run(call("build --candidates 2")).code, 0);
  // Elsewhere, where only the folder and the input are.
  fs::create_directory(folder / "node");
  fs::copy(folder / "bundle", folder / "node/bundle", fs::copy_options::recursive);
  fs::copy(folder / "step.pgm", folder / "node");
  const ProcessResult measured =
      run_process({"sh", "-c", "cd \"$0\" && bundle/calotype " + call("measure"), folder / "node"});
  ASSERT_EQ(measured.code, 0) << measured.errors;
  folder.write("bundle/study.jsonl", folder.read("node/bundle/study.jsonl"));

  const Json chosen = Json::parse(run(call("choose")).output);
  EXPECT_EQ(chosen["kernels"][0]["trials"], 2);
  EXPECT_THAT(folder.read("bundle/report.md"), HasSubstr("2 measured"));
  const std::string file = "bundle/" + chosen["profile"].get<std::string>() + "/common_smooth.json";
  const Json schedule = Json::parse(folder.read(file));
  EXPECT_EQ(schedule["machine"], chosen["machine"]);
  EXPECT_EQ(schedule["knobs"], chosen["kernels"][0]["knobs"]);
  EXPECT_EQ(generate("build", folder.read(file)).code, 0);
}

TEST_F(Generators, AnOverlayChangesOnlyTheKnobsThatItNames) {
  const ProcessResult result =
      generate("build", "\xef\xbb\xbf{\"format\": 1,\r\n // mine\r\n \"knobs\": {\"rows\": 2}}");
  ASSERT_EQ(result.code, 0) << result.errors;
  EXPECT_THAT(folder.read("out.cpp"),
              AllOf(HasSubstr(R"({"rows", 2})"), HasSubstr(R"({"down_vectors", 2})")));
}

TEST_F(Generators, ABadScheduleIsRefusedWithItsFileItsKnobAndTheAllowedValues) {
  const auto expect_refusal = [&](const std::string& overlay, const std::string& first,
                                  const std::string& second) {
    const ProcessResult result = generate("build", overlay);
    EXPECT_NE(result.code, 0);
    EXPECT_THAT(result.errors,
                AllOf(HasSubstr("mine.json: error"), HasSubstr(first), HasSubstr(second)));
    EXPECT_FALSE(fs::exists(folder / "out.o"));
  };
  expect_refusal(R"({"format": 1, "knobs": {"rowz": 2}})", "\"rowz\"", "rows: 1, 2, 4");
  for (const char* value : {"3", "2.5", "\"2\"", "null", "4294967298"}) {
    expect_refusal(fmt::format(R"({{"format": 1, "knobs": {{"rows": {}}}}})", value), "\"rows\"",
                   "1, 2, 4");
  }
  expect_refusal(R"({"format": 2, "knobs": {}})", "format 2", "reads format 1");
  expect_refusal(R"({"format": 1, "knobs": {}, "rows": 2})", "\"rows\"", "\"knobs\"");
  expect_refusal("{\"format\": 1,\n\"knobs\": {\"rows\": 2,}}", "line 2", "syntax");
}

TEST_F(Generators, ShowWhatAScheduleGave) {
  ASSERT_EQ(generate("show", R"({"format": 1, "knobs": {}})").code, 0);
  EXPECT_THAT(folder.read("out/f32.html"), AllOf(HasSubstr("<html"), HasSubstr("across_sums")));
}

TEST(EdgesTuning, ResultsAgreeWithinRoundingAndNoFurther) {
  const tune::Disagreement disagreement = cli::edges_tuning().disagreement;
  const Array image = scenes::dead_leaves(400, 300);
  const auto detect = [](const View& view,
                         const EdgeOptions& options = {.maps = true, .contours = true}) {
    return cli::outcome_of(EdgeDetector(Context(), options).run(view)).arrays;
  };
  const std::vector<Array> wanted = detect(image);
  EXPECT_EQ(disagreement(wanted, detect(image, {.precision = EdgeOptions::Precision::float64,
                                                .maps = true,
                                                .contours = true})),
            std::nullopt);
  EXPECT_THAT(disagreement(wanted, detect(image.slice(1, 0, 399))),
              testing::Optional(HasSubstr("edgels differ")));

  std::vector<Array> changed = detect(image);
  std::swap(changed[1].span<int>()[0], changed[1].span<int>()[1]);
  EXPECT_THAT(disagreement(wanted, changed), testing::Optional(HasSubstr("contours")));
  changed = detect(image);
  for (int v = 0; v < changed[8].rows(); ++v) changed[8].at<float>(v, 799) += 1;
  EXPECT_THAT(disagreement(wanted, changed), testing::Optional(HasSubstr("maps")));
}

}  // namespace
}  // namespace calotype
