#include "host/common/executor.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "cuda/common/halves.hpp"
#include "kernels/edges.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/host_copies.hpp"

namespace calotype::test {
namespace {

class ExecutorTest : public OnEachBackend {
 protected:
  Context threaded = make_context(GetParam(), 3);
  Executor executor{threaded.engine(), kernels::edges_contours};
  std::mt19937_64 random{1};
};
CALOTYPE_ON_EACH_BACKEND(ExecutorTest);

TEST_P(ExecutorTest, PrefixSumEndsWithTheTotal) {
  for (const int count : {0, 1, 1000, 100'003}) {
    std::vector<std::uint64_t> tallies(count + 1);
    std::ranges::generate(tallies, [&] { return random() >> 20; });
    const Array sums = to_device(threaded, tallies);
    executor.prefix_sum(sums.pointer<std::uint64_t>(), count);

    std::exclusive_scan(tallies.begin(), tallies.end(), tallies.begin(), std::uint64_t{0});
    EXPECT_EQ(to_vector<std::uint64_t>(threaded, sums), tallies);
    EXPECT_EQ(executor.read(sums.pointer<std::uint64_t>() + count), tallies.back());
  }
}

TEST_P(ExecutorTest, SortIsStableWhicheverBitsVary) {
  for (const int count : {0, 1, 100'003}) {
    for (const std::uint32_t varying : {0U, 1U, 0x80000010U, 0x03FF07FFU, 0xFFFFFFFFU}) {
      std::vector<std::uint64_t> items(count);
      std::ranges::generate(items, [&] { return random() | join_halves(~varying, 0); });
      const Array first = to_device(threaded, items);
      const auto spare = executor.buffer<std::uint64_t>(count);
      const View sorted(
          executor.sort_by_high_half(first.pointer<std::uint64_t>(), spare.data(), count), {count},
          first.location());

      std::ranges::stable_sort(items, {}, [](std::uint64_t item) { return high_half(item); });
      EXPECT_EQ(to_vector<std::uint64_t>(threaded, sorted), items);
    }
  }
}

}  // namespace
}  // namespace calotype::test
