#include "host/common/executor.hpp"

#include <algorithm>
#include <map>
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
  std::mt19937_64 random{1};  // NOLINT(bugprone-random-generator-seed): tests must repeat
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

      std::multimap<std::uint32_t, std::uint64_t> by_key;  // Keeps equal keys in their order.
      for (const std::uint64_t item : items) by_key.emplace(high_half(item), item);
      std::ranges::transform(by_key, items.begin(), [](const auto& entry) { return entry.second; });
      EXPECT_EQ(to_vector<std::uint64_t>(threaded, sorted), items);
    }
  }
}

}  // namespace
}  // namespace calotype::test
