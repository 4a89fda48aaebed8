// Numbers as text, and files that appear whole.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <cstdio>

#include "host/io/text_output.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch_folder.hpp"
#include "tests/support/seeded_property.hpp"

namespace calotype {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

template <class Value>
std::string printed(Value value) {
  io::Text text;
  text << value;
  return std::string(text.view());
}

std::string by_printf(double value, int decimals) {
  char text[64];
  std::snprintf(text, sizeof text, "%.*f", decimals, value);
  return text;
}

/// Spread evenly over the exponents, whatever size RapidCheck has reached.
double any_number(int least_exponent, int most_exponent) {
  const auto pick = [](std::int64_t least, std::int64_t most) {
    return *rc::gen::resize(100, rc::gen::inRange(least, most));
  };
  return std::ldexp(pick(-(1L << 52), 1L << 52),
                    static_cast<int>(pick(least_exponent, most_exponent)) - 52);
}

TEST(NumberText, FloatsPrintAsPrintfDoes) {
  test::check_seeded(2000, [] {
    const auto value = static_cast<float>(any_number(-30, 26));
    for (int decimals = 1; decimals <= 12; ++decimals) {
      RC_ASSERT(printed(io::Fixed{value, decimals}) == by_printf(value, decimals));
    }
  });
  for (const double value : {0.0, -0.0, 0.25, 0.75, 9.96, -9999.99, 65535.999}) {
    EXPECT_EQ(printed(io::Fixed{value, 1}), by_printf(value, 1));
  }
}

TEST(NumberText, SignificantDigitsSurviveAtAnyScale) {
  test::check_seeded(2000, [] {
    const double value = any_number(-120, 120);
    RC_ASSERT(std::abs(std::stod(printed(io::Significant{value, 6})) - value) <=
              5.1e-6 * std::abs(value));
    RC_ASSERT(std::abs(std::stod(printed(io::Significant{value, 13})) - value) <=
              5.1e-13 * std::abs(value));
  });
  EXPECT_EQ(printed(io::Significant{0.00123456789, 6}), "0.00123457");
  EXPECT_EQ(printed(io::Significant{0, 6}), "0.00000");
  EXPECT_EQ(printed(io::Significant{NAN, 6}), "nan");
  EXPECT_EQ(printed(io::Fixed{-INFINITY, 4}), "-inf");
}

TEST(NumberText, IntegersOfEveryLength) {
  for (std::int64_t power = 1; power < 1e18; power *= 10) {
    for (const std::int64_t value : {power - 1, power, -power})
      EXPECT_EQ(printed(value), std::to_string(value));
  }
}

TEST(WriteRows, KeepsTheOrderOnAnyNumberOfThreads) {
  const test::ScratchFolder folder;
  std::string expected;
  for (int row = 0; row < 1001; ++row) expected += fmt::format("{}\n", row);
  for (const int count : {1, 5}) {
    ThreadPool threads(count);
    io::OutputSet files;
    io::write_rows(
        files.add(folder / "rows"), threads, 1001,
        [](io::Text& text, std::int64_t row) { text << row << '\n'; }, 7);
    files.commit();
    EXPECT_EQ(folder.read("rows"), expected);
  }
}

TEST(WriteRows, AFailedPieceDoesNotStrandTheOthers) {
  const test::ScratchFolder folder;
  ThreadPool threads(4);
  const auto attempt = [&] {
    io::OutputSet files;
    const auto print = [](io::Text&, std::int64_t row) {
      if (row == 50) throw Error(Error::Kind::io, "row 50");
    };
    io::write_rows(files.add(folder / "rows"), threads, 100, print, 1);
  };
  EXPECT_THAT(attempt, test::fails_with(Error::Kind::io, "row 50"));
  EXPECT_THAT(folder.list(), IsEmpty());
}

TEST(OutputSet, ChangesNothingUntilItCommits) {
  const test::ScratchFolder folder;
  folder.write("a", "old");
  {
    io::OutputSet files;
    files.add(folder / "a").write("new");
    files.add(folder / "b").write("new");
    EXPECT_FALSE(std::filesystem::exists(folder / "b"));
  }
  EXPECT_THAT(folder.list(), ElementsAre("a"));
  EXPECT_EQ(folder.read("a"), "old");
}

TEST(OutputSet, AFailedRenameTakesTheOthersBack) {
  const test::ScratchFolder folder;
  const auto attempt = [&] {
    io::OutputSet files;
    files.add(folder / "a").write("1");
    files.add(folder / "b").write("2");
    folder.write("b/in-the-way", "");
    files.commit();
  };
  EXPECT_THAT(attempt, test::fails_with(Error::Kind::io, "/b: cannot write"));
  EXPECT_THAT(folder.list(), ElementsAre("b"));
}

}  // namespace
}  // namespace calotype
