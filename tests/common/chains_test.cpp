#include "host/common/chains.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "kernels/edges.hpp"
#include "tests/common/chain_lists.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/seeded_property.hpp"

namespace calotype::test {
namespace {

/// Chains of known sizes whose nodes are scattered, named and turned at random.
class TangledChains {
 public:
  TangledChains(const std::vector<int>& sizes, std::uint64_t seed) : random_(seed) {
    const int count = std::reduce(sizes.begin(), sizes.end());
    names = permutation(count);
    next.assign(2 * names.size(), ChainLinks::none);
    const std::vector<std::int32_t> nodes = permutation(count);
    auto first = nodes.begin();
    for (const int size : sizes) {
      if (size > 1) add({first, first + size}, size > 2 && random_() % 2 == 0);
      first += size;
    }
    std::ranges::sort(expected, {}, [](const Chain& c) { return std::ranges::min(c.members); });
  }

  std::vector<std::int32_t> next;
  std::vector<std::int32_t> names;
  std::vector<Chain> expected;

 private:
  std::vector<std::int32_t> permutation(int count) {
    std::vector<std::int32_t> values(count);
    std::iota(values.begin(), values.end(), 0);
    std::ranges::shuffle(values, random_);
    return values;
  }

  void add(std::vector<std::int32_t> darts, bool closed) {
    for (std::int32_t& dart : darts) dart = 2 * dart + static_cast<int>(random_() % 2);
    for (std::size_t at = closed ? 0 : 1; at < darts.size(); ++at) {
      const std::int32_t before = darts[(at + darts.size() - 1) % darts.size()];
      next[before] = darts[at];
      next[darts[at] ^ 1] = before ^ 1;
    }
    const auto name_of_dart = [&](std::int32_t dart) { return names[dart / 2]; };
    if (std::ranges::min(darts, {}, name_of_dart) % 2 == 0) std::ranges::reverse(darts);
    std::ranges::transform(darts, darts.begin(), name_of_dart);
    if (closed) std::ranges::rotate(darts, std::ranges::min_element(darts));
    expected.push_back({darts, closed});
  }

  std::mt19937_64 random_;
};

class ChainsTest : public OnEachBackend {
 protected:
  /// Whether each way of tracing that the device has finds just these chains.
  bool are_traced(const TangledChains& chains, int factor) {
    const Array next = to_device(threaded, chains.next);
    const Array names = to_device(threaded, chains.names);
    const ChainLinks links{next.pointer<std::int32_t>(), names.pointer<std::int32_t>(),
                           static_cast<std::int32_t>(names.size())};
    return to_chain_list(threaded, trace_chains_by_jumping(executor, links, factor)) ==
               chains.expected &&
           (executor.on_gpu() ||
            to_chain_list(threaded, trace_chains_by_walking(executor, links)) == chains.expected);
  }

  Context threaded = make_context(GetParam(), 3);
  Executor executor{threaded.engine(), kernels::edges_contours};
};
CALOTYPE_ON_EACH_BACKEND(ChainsTest);

TEST_P(ChainsTest, SmallPathsAndLoopsComeInCanonicalOrder) {
  check_seeded(100, [&](std::uint64_t seed) {
    const auto sizes = *rc::gen::container<std::vector<int>>(rc::gen::inRange(1, 40));
    RC_ASSERT(are_traced({sizes, seed}, *rc::gen::element(2, 8)));
  });
}

TEST_P(ChainsTest, OneChainMayHoldEveryNode) {
  for (const int size : {2, 3, 4, 5, 63, 64, 65}) {
    for (std::uint64_t seed = 0; seed < 6; ++seed) EXPECT_TRUE(are_traced({{size}, seed}, 4));
  }
}

TEST_P(ChainsTest, ThreadsMayMeetOnLongChains) {
  EXPECT_TRUE(are_traced({{20'000, 20'000, 10'000, 10'000, 1, 2}, 1}, 8));
}

}  // namespace
}  // namespace calotype::test
