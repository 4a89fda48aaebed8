// calotype-mpi against the plain program, with several ranks on this machine.
#include "tests/cli/small_jobs.hpp"

namespace calotype {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

int occurrences(const std::string& text, const std::string& part) {
  int count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

class Mpi : public SmallJobs {
 protected:
  /// Shared memory and loopback only, and no wait at the end of a failed job.
  static constexpr const char* mpirun =
      "mpirun --allow-run-as-root --oversubscribe --mca plm isolated --mca pml ob1 "
      "--mca btl self,vader --mca oob_tcp_if_include lo --mca odls_base_sigkill_timeout 0";

  void SetUp() override {
    if (!exists(program_) || !shell("mpirun --version | grep -q 'Open MPI'").succeeded()) {
      GTEST_SKIP() << "there is no Open MPI";
    }
  }

  /// The script knows calotype-mpi as $0. Open MPI itself leaks.
  ProcessResult shell(const std::string& script) const {
    return run_process({"sh", "-c", R"(cd "$1"; export LSAN_OPTIONS=detect_leaks=0; )" + script,
                        program_, folder / "."},
                       60);
  }

  ProcessResult on_ranks(const std::string& words) const {
    return shell(fmt::format(R"(exec {} -n 3 "$0" {})", mpirun, words));
  }

  Json report_of_ranks(const std::string& words, int status = 0) const {
    const ProcessResult result = on_ranks(words + " --json");
    EXPECT_EQ(result.code, status) << result.errors;
    return Json::parse(result.output);
  }

  /// Kills every rank as soon as there is a file of that pattern.
  void kill_at(const std::string& pattern, const std::string& words) const {
    shell(
        fmt::format(R"({{ {} -n 3 sh -c 'echo $$ >> ranks; exec "$@"' rank "$0" {}; : > ended; }} &
                         until [ -e ended ] || ls {} > /dev/null 2>&1; do sleep 0.002; done
                         [ -e ended ] || kill -KILL $(cat ranks); wait)",
                    mpirun, words, pattern));
  }

  static Json without_times(Json items) {
    for (Json& item : items) {
      item.erase("seconds");
      item.erase("stages");
    }
    return items;
  }

  void expect_as_the_plain_program(const std::string& words, int status = 0) const {
    const Json plain = report(words, status);
    const Files expected = take_results();
    const Json shared = report_of_ranks(words, status);
    EXPECT_EQ(shared["ranks"], 3);
    EXPECT_EQ(shared["counts"], plain["counts"]);
    EXPECT_EQ(without_times(shared["items"]), without_times(plain["items"]));
    EXPECT_TRUE(take_results() == expected) << words;
  }

 private:
  std::filesystem::path program_ =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("calotype-mpi");
};

TEST_F(Mpi, BatchesGiveThePlainProgramsBytesAndReport) {
  for (const char* command : {"edges", "segments", "convolve", "subtract"}) {
    expect_as_the_plain_program(job(command));
  }
}

TEST_F(Mpi, ACubesPlanesGiveThePlainProgramsFiles) {
  expect_as_the_plain_program(job("clean") + " --plot");
}

TEST_F(Mpi, WhatCannotBeDividedRunsOnce) {
  expect_as_the_plain_program(job("clean") + " --join-channels");
  expect_as_the_plain_program(job("strain"));
}

TEST_F(Mpi, ABadFrameFailsAloneAndTheSeriesGoesOn) {
  const std::string dic = job("dic");
  folder.write("in/f3.png", "not an image");
  expect_as_the_plain_program(dic, 1);
}

TEST_F(Mpi, HelpAndWrongCallsPrintOnce) {
  EXPECT_EQ(on_ranks("edges --help").output, run("edges --help").output);
  const ProcessResult wrong = on_ranks("edges step.pgm");
  EXPECT_EQ(wrong.code, 2);
  EXPECT_THAT(wrong.errors, StartsWith(run("edges step.pgm").errors));
  EXPECT_EQ(occurrences(wrong.errors, "calotype: "), 1);
}

TEST_F(Mpi, ARankThatCannotStartEndsTheJob) {
  const ProcessResult result = shell(fmt::format(
      R"(exec {0} -n 2 "$0" {1} : -n 1 "$0" {1} --device cuda:99)", mpirun, job("edges")));
  EXPECT_EQ(result.end, ProcessResult::End::exited);
  EXPECT_EQ(result.code, 1);
  EXPECT_THAT(result.errors, HasSubstr("calotype: rank 2 on "));
  EXPECT_EQ(occurrences(result.errors, "calotype: "), 1);
}

TEST_F(Mpi, AKilledBatchResumesWithoutRedoingOrLosingAnItem) {
  const std::string edges = job("edges");
  for (int copy = 6; copy < 200; ++copy) {
    std::filesystem::copy_file(folder / "ref.png", folder / fmt::format("in/f{}.png", copy));
  }
  report(edges);
  const Files whole = take_results();
  kill_at("out/f3.*", edges);
  const Files kept = results();
  const Json resumed = report_of_ranks(edges + " --resume");
  for (const Json& item : resumed["items"]) {
    const std::filesystem::path output = item["outputs"][0].get<std::string>();
    EXPECT_EQ(item["status"], kept.contains(output.filename()) ? "skipped" : "done") << output;
  }
  Files found = results();
  std::erase_if(found, [](const auto& file) { return file.first.ends_with(".partial"); });
  EXPECT_TRUE(found == whole);
}

TEST_F(Mpi, AKilledCubeKeepsItsFinishedPlanes) {
  const std::string clean = job("clean");
  write_cube(120);
  report(clean);
  const Files whole = take_results();
  // Should the kill come late, this keeps the job from finishing.
  std::filesystem::create_directories(folder / "out/c-model.fits");
  kill_at("out/.calotype-c.planes/*", clean);
  std::filesystem::remove(folder / "out/c-model.fits");
  const auto finished = std::ranges::count_if(folder.list("out/.calotype-c.planes"),
                                              [](const auto& name) { return name[0] != '.'; });
  EXPECT_GT(finished, 0);
  EXPECT_EQ(report_of_ranks(clean + " --resume")["counts"]["resumed"], finished);
  EXPECT_TRUE(results() == whole);
}

}  // namespace
}  // namespace calotype
