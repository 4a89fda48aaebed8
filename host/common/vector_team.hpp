// A vector as a Team, the twin of cuda/common/warp_team.cuh. For the twins' sources alone.
#pragma once

#include "runtime/lanes.hpp"

namespace calotype::inline CALOTYPE_TWIN_PROFILE {

struct VectorTeam {
  using Value = Lanes<float>;
  static constexpr int size = Value::count;

  CALOTYPE_SHARED static int lane() { return 0; }
  CALOTYPE_SHARED static bool leads() { return true; }
  CALOTYPE_SHARED static Value load(const float* source) { return Value::load(source); }
  CALOTYPE_SHARED static void store(Value value, float* target) { value.store(target); }
  CALOTYPE_SHARED static Value floor(Value value) { return hn::Floor(value.raw); }
  CALOTYPE_SHARED static unsigned passing(Value::Mask test) { return ballot(test); }
  CALOTYPE_SHARED static float sum(Value value) {
    return hn::GetLane(hn::SumOfLanes(Value::Tag{}, value.raw));
  }
};

}  // namespace calotype::inline CALOTYPE_TWIN_PROFILE
