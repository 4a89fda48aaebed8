// The program as a user runs it. It lies beside the test program.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "generators/schedule/process.hpp"
#include "host/io/text_input.hpp"
#include "tests/support/scratch_folder.hpp"

namespace calotype {

using Json = nlohmann::json;

/// 40 x 40, dark up to column 19 and bright from there: one edge at x = 19.5.
inline std::string step_image(char bright = '\xc8') {
  std::string image = "P5 40 40 255\n";
  for (int row = 0; row < 40; ++row) image += std::string(20, '\0') + std::string(20, bright);
  return image;
}

class Program : public ::testing::Test {
 protected:
  Program() { folder.write("step.pgm", step_image()); }

  /// Runs shell words in the folder, after the shell commands in `setup`.
  ProcessResult run(const std::string& words, const std::string& setup = "") const {
    const auto program =
        std::filesystem::read_symlink("/proc/self/exe").replace_filename("calotype");
    return run_process({"sh", "-c", fmt::format(R"(cd "$1"; {} exec "$0" {})", setup, words),
                        program, folder / "."},
                       120);
  }

  Json report(const std::string& words, int status = 0) const {
    const ProcessResult result = run(words + " --json");
    EXPECT_EQ(result.code, status) << result.errors;
    return Json::parse(result.output);
  }

  void expect_failure(const std::string& words, int status, const std::string& cause,
                      const std::string& setup = "") const {
    const ProcessResult result = run(words, setup);
    EXPECT_EQ(result.end, ProcessResult::End::exited) << words;
    EXPECT_EQ(result.code, status) << words;
    EXPECT_THAT(result.errors, ::testing::HasSubstr(cause)) << words;
    EXPECT_EQ(result.output, "") << words;
  }

  std::vector<double> column(const std::string& file, const std::string& name) const {
    const std::string text = folder.read(file);
    io::Words lines(text, "\n");
    io::Words header(lines.next(), ",");
    int position = 0;
    while (!header.done() && header.next() != name) ++position;
    std::vector<double> values;
    while (!lines.done()) {
      io::Words cells(lines.next(), ",");
      for (int skipped = 0; skipped < position; ++skipped) cells.next();
      values.push_back(std::stod(std::string(cells.next())));
    }
    return values;
  }

  static auto all_near(double value, double tolerance = 1e-3) {
    using namespace ::testing;
    return AllOf(Not(IsEmpty()), Each(DoubleNear(value, tolerance)));
  }

  test::ScratchFolder folder;
};

}  // namespace calotype
