// A warp as a Team: the thing that shared arithmetic deals its items out to. The CPU's is a vector
// (host/common/vector_team.hpp).
#pragma once

#include "cuda/common/unrolled.hpp"

namespace calotype {

struct WarpTeam {
  using Value = float;
  static constexpr int size = 32;

  /// What a member adds to the Team's first index to get its own.
  __device__ static int lane() { return threadIdx.x % size; }
  /// Every lane must ask, and all have finished reading by then.
  __device__ static bool leads() {
    __syncwarp();
    return lane() == 0;
  }
  /// Of memory that the kernel does not write.
  __device__ static float load(const float* source) { return __ldg(source); }
  __device__ static void store(float value, float* target) { *target = value; }
  __device__ static float floor(float value) { return ::floorf(value); }
  __device__ static unsigned passing(bool test) { return __ballot_sync(~0U, test); }

  template <class T>
  __device__ static T sum(T value) {
    CALOTYPE_FOR(level, 0, 5) value += __shfl_xor_sync(~0U, value, 1 << level);
    return value;
  }
};

}  // namespace calotype
