// Each command that writes, when the disk fills or the process dies within a write.
#include <sys/resource.h>

#include <csignal>

#include "host/cli/commands.hpp"
#include "tests/cli/small_jobs.hpp"

namespace calotype {
namespace {

using ::testing::HasSubstr;

class Faults : public SmallJobs, public ::testing::WithParamInterface<std::string> {
 protected:
  static constexpr const char* earlier = "an earlier result";

  Faults() : words(job(GetParam()) + " --threads 1") {
    report(words);
    whole = results();
    for (const auto& [name, content] : whole) {
      half_of_largest = std::max(half_of_largest, content.size() / 2);
      folder.write("out/" + name, earlier);
    }
  }

  void expect_only_earlier_or_whole_files(const Files& found) const {
    EXPECT_EQ(found.size(), whole.size());
    EXPECT_NE(found, whole);
    for (const auto& [name, content] : found) {
      EXPECT_TRUE(whole.contains(name) && (content == earlier || content == whole.at(name)))
          << name;
    }
  }

  std::string words;
  Files whole;
  std::size_t half_of_largest = 0;
};

TEST_P(Faults, AFullDiskLeavesNoHalfFileAndLosesNoEarlierOne) {
  expect_failure(words, 1, "cannot write",
                 fmt::format("prlimit --pid $$ --fsize={};", half_of_largest));
  expect_only_earlier_or_whole_files(results());
}

TEST_P(Faults, AKillInMidWriteLeavesNoHalfFileAndLosesNoEarlierOne) {
  // Only the program's main ignores SIGXFSZ, so here it kills at the byte that passes the limit.
  const auto die_writing = [&] {
    std::filesystem::current_path(folder / ".");
    const rlimit no_core{0, 0};
    const rlimit size{half_of_largest, half_of_largest};
    setrlimit(RLIMIT_CORE, &no_core);
    setrlimit(RLIMIT_FSIZE, &size);
    std::signal(SIGXFSZ, SIG_DFL);
    io::Words each(words, " ");
    const std::unique_ptr<cli::Command> command = cli::make_command(each.next());
    std::vector<std::string> rest;
    while (!each.done()) rest.emplace_back(each.next());
    command->run(cli::parse_call(*command, rest));
    return std::string();
  };
  const ProcessResult result = run_in_child(die_writing, 60);
  EXPECT_EQ(result.end, ProcessResult::End::signalled) << result.errors;
  EXPECT_EQ(result.code, SIGXFSZ);

  const auto is_partial = [](const auto& file) { return file.first.starts_with(".calotype-"); };
  Files found = results();
  EXPECT_GT(std::erase_if(found, is_partial), 0);
  expect_only_earlier_or_whole_files(found);

  report(words);
  found = results();
  std::erase_if(found, is_partial);
  EXPECT_TRUE(found == whole);
}

INSTANTIATE_TEST_SUITE_P(EachCommand, Faults,
                         ::testing::Values("edges", "convolve", "subtract", "clean", "dic",
                                           "strain", "track", "lines", "segments"),
                         [](const auto& each) { return each.param; });

using Reruns = SmallJobs;

TEST_F(Reruns, AFrameThatCanNoLongerBeReadHasItsResultSetAside) {
  const std::string dic = job("dic");
  report(dic);
  const std::string older = folder.read("out/f5.csv");
  folder.write("in/f5.png", "not an image");
  expect_failure(dic + " --resume", 1, "f5.png");
  EXPECT_EQ(folder.read("out/f5.csv.stale"), older);
  expect_failure("strain out --window 3", 1, "f5.csv");
}

TEST_F(Reruns, StrainRefusesAResultThatTheRecordedRunDidNotReplace) {
  const std::string dic = job("dic");
  report(dic);
  if (io::is_made_by(folder / "out/f2.csv", "another recipe", {})) {
    GTEST_SKIP() << "the file system has no extended attributes";
  }
  std::filesystem::create_directory(folder / "out/f2.dic.png");
  expect_failure(dic + " --order 2 --plot", 1, "f2.dic.png: cannot write");
  const Json items = report("strain out --window 3", 1)["items"];
  EXPECT_THAT(items[1]["error"].get<std::string>(), HasSubstr("left from an earlier run"));
  EXPECT_EQ(items[2]["status"], "done");
}

TEST_F(Reruns, ACubeResumesFromItsStoredPlanesUnlessTheyAreDamagedOrOutOfDate) {
  const std::string clean = job("clean") + " --plot";
  report(clean);
  const Files whole = take_results();
  const auto fail_at_the_end = [&](const std::string& more) {
    std::filesystem::create_directories(folder / "out/c.png");
    expect_failure(clean + " --resume" + more, 1, "c.png: cannot write");
    std::filesystem::remove(folder / "out/c.png");
  };
  fail_at_the_end(" --gain 0.2");
  EXPECT_FALSE(report(clean + " --resume")["counts"].contains("resumed"));
  EXPECT_TRUE(take_results() == whole);

  fail_at_the_end("");
  const std::string store = "out/.calotype-c.planes/";
  std::filesystem::resize_file(folder / (store + folder.list(store).at(2)), 5000);
  EXPECT_GE(report(clean + " --resume")["counts"]["resumed"], 6);
  EXPECT_TRUE(results() == whole);
}

TEST_F(Reruns, ARowOfTotalsIsNoPoint) {
  write_speckles(1);
  folder.write("points.csv", "name,x,y\na,30,30\nb,32,34\nTotal,62,64\n");
  expect_failure("dic ref.png in --points points.csv -o out", 1, "line 4 looks like a row of");
}

}  // namespace
}  // namespace calotype
