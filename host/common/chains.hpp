#pragma once

#include "calotype/array.hpp"

#include "cuda/common/chain_steps.hpp"
#include "host/common/executor.hpp"

namespace calotype {

/// The paths and loops of two nodes or more, in the order of their leaders' names. Each runs the
/// way that is forwards for its leader, and a loop starts there.
struct Chains {
  Array members;  ///< i32: names. Chain c is members[starts[c]] up to members[starts[c + 1]].
  Array starts;   ///< i32
  Array closed;   ///< u8: 1 for a loop.

  /// Waits for a sum of chain_tally on the device, and makes room for those chains.
  static Chains allocate(const Executor& executor, const std::uint64_t* tally_total);
  ChainTable table() const;
};

/// For a GPU: no thread takes more than `factor` dependent steps in each of log(count) rounds.
Chains trace_chains_by_jumping(const Executor& executor, const ChainLinks& links, int factor);

/// The same chains for the CPU only, where it is cheaper to walk along each.
Chains trace_chains_by_walking(const Executor& executor, const ChainLinks& links);

}  // namespace calotype
