#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "tests/support/host_copies.hpp"

namespace calotype::test {

struct Chain {
  std::vector<std::int32_t> members;
  bool closed = false;

  bool operator==(const Chain&) const = default;
};

/// Unpacks Chains or Contours.
template <class Packed>
std::vector<Chain> to_chain_list(const Context& context, const Packed& packed) {
  const auto members = to_vector<std::int32_t>(context, packed.members);
  const auto starts = to_vector<std::int32_t>(context, packed.starts);
  const auto closed = to_vector<std::uint8_t>(context, packed.closed);
  EXPECT_EQ(starts.size(), closed.size() + 1);
  EXPECT_EQ(starts.front(), 0);
  EXPECT_EQ(starts.back(), std::ssize(members));
  std::vector<Chain> chains;
  chains.reserve(closed.size());
  for (std::size_t chain = 0; chain < closed.size(); ++chain) {
    chains.push_back({{members.begin() + starts[chain], members.begin() + starts[chain + 1]},
                      closed[chain] != 0});
  }
  return chains;
}

}  // namespace calotype::test
