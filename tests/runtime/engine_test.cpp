// The thread pool, the memory pool, options, and calls into generated code.
#include "runtime/engine.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <atomic>

#include "calotype/option.hpp"

#include "host/common/planes.hpp"
#include "kernels/common.hpp"
#include "runtime/spin_wait.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/errors.hpp"

namespace calotype::test {
namespace {

using enum Error::Kind;

TEST(ThreadPool, RunsEachTaskOnceAndNeverTwoOnOneWorker) {
  ThreadPool pool(5);
  for (int count = 0; count < 300; ++count) {
    std::vector<std::atomic<int>> runs(count);
    std::array<std::atomic<int>, 5> running{};
    std::atomic<int> clashes = 0;
    pool.parallel_for(count, [&](std::int64_t index, int worker) {
      clashes += running.at(worker)++;
      pool.parallel_for(3, [&](std::int64_t, int) { ++runs[index]; });
      --running.at(worker);
    });
    ASSERT_EQ(std::ranges::count_if(runs, [](const auto& times) { return times == 3; }), count);
    ASSERT_EQ(clashes, 0);
  }
}

TEST(ThreadPool, ATaskMayWaitForAnEarlierOne) {
  ThreadPool pool(4);
  std::atomic<int> turn = 0;
  pool.parallel_for(200, [&](std::int64_t index, int) {
    spin_wait(turn, [&](int now) { return now == index; });
    ++turn;
    turn.notify_all();
  });
  EXPECT_EQ(turn, 200);
}

TEST(ThreadPool, PassesOnAnExceptionAndWorksAfterIt) {
  ThreadPool pool(3);
  const auto throwing = [](std::int64_t index, int) {
    if (index == 7) throw Error(io, "seven");
  };
  EXPECT_THAT([&] { pool.parallel_for(100, throwing); }, fails_with(io, "seven"));
  std::atomic<std::int64_t> covered = 0;
  pool.parallel_ranges(1001, 10,
                       [&](std::int64_t begin, std::int64_t end) { covered += end - begin; });
  EXPECT_EQ(covered, 1001);
}

TEST(MemoryPool, ReusesBlocksAndDoesNotHoardThem) {
  const auto pool = std::make_shared<MemoryPool>(MemoryPool::host_source());
  for (int run = 0; run < 5; ++run) pool->share(100000 - run);
  EXPECT_EQ(pool->use().system_allocations, 1U);
  constexpr std::size_t largest = 3000000;
  for (std::size_t bytes = 1000; bytes < largest; bytes += bytes / 10) pool->share(bytes);
  EXPECT_LT(pool->use().peak_bytes, 3.2 * largest);
}

TEST(Option, ReadsWhatItPrintsAndNamesWhatItAllows) {
  enum class Mode { fast, exact } mode = Mode::fast;
  std::optional<double> level;
  int count = 1;
  const Option mode_option("mode", mode, {"fast", "exact"}, "");
  const Option level_option("level", level, {0, 1}, "");
  const Option count_option("count", count, {1, 9}, "");
  mode_option.set("exact");
  EXPECT_EQ(mode, Mode::exact);
  EXPECT_EQ(level_option.text(), "");
  level_option.set("1e-1");
  EXPECT_EQ(level_option.text(), "0.1");
  EXPECT_THAT([&] { mode_option.set("quick"); },
              fails_with(invalid_option, "mode must be one of fast, exact"));
  for (const char* text : {"2", "0,5", "nan", "", "0.5x"}) {
    EXPECT_THAT([&] { level_option.set(text); }, fails_with(invalid_option, "from 0 to 1"));
  }
  EXPECT_THAT([&] { count_option.set("2.5"); }, fails_with(invalid_option, "a whole number"));
  EXPECT_EQ(level, 0.1);
}

class Kernels : public OnEachBackend {
 protected:
  Array planes(const PlaneShape& shape) {
    const Array memory = context.allocate(DType::f32, {shape.elements()});
    return {shape.over(memory), memory.owner()};
  }
};
CALOTYPE_ON_EACH_BACKEND(Kernels);

TEST_P(Kernels, ConvertMirrorsAnImageAsOftenAsItTakes) {
  const std::array<std::int16_t, 6> pixels{-1, 2, 3, 4, 5, 6};
  const Array image = context.copy_to_device(View(pixels.data(), {2, 3}));
  const Array converted = planes({1, 64, 256});
  PlaneConverter(context.engine(), DType::i16, DType::f32, {.scale = 2})(image, -7, -3, converted);
  const Array result = context.copy_to_host(converted);
  for (int y = 0; y < 64; ++y) {
    for (int x = 0; x < 256; ++x) {
      const int column = std::array{0, 0, 1, 2, 2, 1}[x % 6];
      const int row = std::array{1, 1, 0, 0}[y % 4];
      ASSERT_EQ(result.at<float>(0, y, x), 2 * pixels[3 * row + column]) << x << ", " << y;
    }
  }
}

TEST_P(Kernels, AHalideErrorBecomesAnException) {
  const GeneratedKernel smooth(context.engine(), kernels::common_smooth, "f32");
  const Array taps = context.allocate(DType::f32, {8});
  const Array too_small = planes({1, 64, 256});
  const Array output = planes({1, 64, 256});
  EXPECT_THAT([&] { smooth(KernelBuffer(too_small), KernelBuffer(taps), KernelBuffer(output)); },
              fails_with(internal, "Input buffer planes"));
  EXPECT_THAT([&] { smooth(KernelBuffer(too_small), 1.0F, KernelBuffer(output)); },
              fails_with(internal, "do not match"));
}

}  // namespace
}  // namespace calotype::test
