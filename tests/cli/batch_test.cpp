// The machinery that all commands share, driven by made-up steps.
#include "host/cli/common/batch.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <csignal>
#include <latch>
#include <new>
#include <numeric>

#include "host/cli/common/benchmark.hpp"
#include "host/cli/common/items.hpp"
#include "host/cli/common/natural_order.hpp"
#include "host/io/text_input.hpp"
#include "tests/support/scratch_folder.hpp"

namespace calotype::cli {
namespace {

using State = ItemResult::State;
using ::testing::ElementsAre;

class Batch : public ::testing::Test {
 protected:
  /// Item i reads "in/i" and writes "out/i".
  std::vector<Item> items(int count) const {
    std::vector<Item> list;
    list.reserve(count);
    for (int index = 0; index < count; ++index) {
      const std::string name = std::to_string(index);
      list.push_back({{folder.write("in/" + name, name)}, {folder / ("out/" + name)}});
    }
    return list;
  }

  /// Steps that only call `hook(step, index)`, where `step` is 'r', 'c' or 'w', and write a file.
  static Read steps(const std::function<void(char, int)>& hook) {
    return [hook](const Item& item, ThreadPool&) -> Compute {
      const int index = std::stoi(item.inputs[0].filename());
      hook('r', index);
      return [=](const Progress&) {
        hook('c', index);
        return Outcome{{}, {}, [=](io::OutputSet& files, ThreadPool&) {
                         files.add(item.outputs[0]).write("result");
                         hook('w', index);
                       }};
      };
    };
  }

  static BatchSettings on(int threads) { return {.threads = threads, .options = ""}; }

  test::ScratchFolder folder;
};

TEST_F(Batch, ComputesInOrderWithAnItemForEachThread) {
  std::vector<int> order;
  std::atomic<int> held = 0;
  std::latch all_reading(3);
  const Read read = steps([&](char step, int index) {
    if (step == 'r') {
      EXPECT_LE(++held, 3);
      if (index < 3) all_reading.arrive_and_wait();
    }
    if (step == 'c') order.push_back(index);
    if (step == 'w') --held;
  });
  run_batch(items(40), read, on(3));
  std::vector<int> expected(40);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(order, expected);
  EXPECT_EQ(folder.list("out").size(), 40);
}

TEST_F(Batch, AFailureInAnyStepCostsOnlyItsItem) {
  const Read read = steps([](char step, int index) {
    if (index < 3 && step == "rcw"[index]) throw std::bad_alloc();
  });
  ::testing::internal::CaptureStderr();
  const std::vector<ItemResult> results = run_batch(items(5), read, on(2));
  EXPECT_THAT(::testing::internal::GetCapturedStderr(),
              ::testing::HasSubstr("in/1: out of host memory"));
  EXPECT_EQ(std::ranges::count(results, State::failed, &ItemResult::state), 3);
  EXPECT_THAT(folder.list("out"), ElementsAre("3", "4"));
}

TEST_F(Batch, ASignalInMidWriteLeavesOnlyWholeFiles) {
  const auto stopped_by = [&](int signal) {
    const Read read = steps([signal](char step, int index) {
      if (step == 'w' && index == 1) std::raise(signal);
    });
    run_batch(items(4), read, on(1));
  };
  EXPECT_EXIT(stopped_by(SIGTERM), ::testing::KilledBySignal(SIGTERM), "");
  EXPECT_THAT(folder.list("out"), ElementsAre("0", "1"));

  std::filesystem::remove_all(folder / "out");
  EXPECT_EXIT(stopped_by(SIGKILL), ::testing::KilledBySignal(SIGKILL), "");
  EXPECT_THAT(folder.list("out"), ElementsAre(::testing::StartsWith(".calotype-"), "0"));
}

TEST_F(Batch, FoldersExpandInNaturalOrder) {
  for (const char* name : {"f10", "f2", ".hidden", "sub/f1"}) folder.write(name, "x");
  EXPECT_THAT(expand_folders({folder / "", "other"}, {[](const auto&) { return true; }}),
              ElementsAre(folder / "f2", folder / "f10", "other"));
}

TEST_F(Batch, TextWithBareCarriageReturnsHasItsLines) {
  EXPECT_EQ(io::read_text(folder.write("old.cfg", "# note\rsigma = 1\r")), "# note\nsigma = 1\n");
}

TEST(NaturalOrder, TellsDecimalsFromCounters) {
  const auto sorted = [](std::vector<std::string> names) {
    sort_naturally(names);
    return names;
  };
  EXPECT_THAT(sorted({"t10.0s", "t0.5s", "t1.0s", "t0.25s", "t0.05s", "t0.0s"}),
              ElementsAre("t0.0s", "t0.05s", "t0.25s", "t0.5s", "t1.0s", "t10.0s"));
  EXPECT_THAT(sorted({"v1.10/t1.5.png", "v1.10/t0.5.png", "v1.10/t1.png", "v1.10/t0.png",
                      "v1.10/t0.25.png"}),
              ElementsAre("v1.10/t0.png", "v1.10/t0.25.png", "v1.10/t0.5.png", "v1.10/t1.png",
                          "v1.10/t1.5.png"));
  EXPECT_THAT(sorted({"r1.10/d", "r1.2/d", "r1.1/d"}), ElementsAre("r1.1/d", "r1.2/d", "r1.10/d"));
  EXPECT_THAT(sorted({"f100", "f010", "f000", "f009"}),
              ElementsAre("f000", "f009", "f010", "f100"));
  EXPECT_THAT(sorted({"run1.15", "run1.10", "run1.5"}),
              ElementsAre("run1.5", "run1.10", "run1.15"));
}

TEST(Targets, FollowTheMachine) {
  const Speedups scalar{.peer_ms = 1000, .must = 200, .goal = 400, .scalar_peer = true};
  EXPECT_DOUBLE_EQ(limits_on({.has_avx512 = true}, scalar, {}).must, 5);
  EXPECT_DOUBLE_EQ(limits_on({}, scalar, {}).must, 10);
  EXPECT_DOUBLE_EQ(limits_on({.is_zen3 = true}, scalar, {}).must, 13);
  EXPECT_DOUBLE_EQ(limits_on({.is_zen3 = true}, scalar, 2000).must, 20);
  EXPECT_DOUBLE_EQ(limits_on({}, {.peer_ms = 1000, .must = 4, .goal = 10}, {}).must, 250);

  const Limits limits{100, 10, 5};
  EXPECT_EQ(verdict(5, limits), "goal");
  EXPECT_EQ(verdict(10, limits), "must");
  EXPECT_EQ(verdict(10.1, limits), "missed");
  EXPECT_EQ(verdict(std::numeric_limits<double>::quiet_NaN(), limits), "missed");
}

}  // namespace
}  // namespace calotype::cli
