// For the CPU twins, like lanes.hpp.
#pragma once

#include "runtime/lanes.hpp"

namespace calotype::inline CALOTYPE_TWIN_PROFILE {

/// For each mask, the lanes that are set.
template <int Count>
struct SetLanes {
  std::uint8_t of[1 << Count][Count] = {};

  constexpr SetLanes() {
    for (int mask = 0; mask < 1 << Count; ++mask) {
      for (int lane = 0, found = 0; lane < Count; ++lane) {
        if ((mask >> lane & 1) != 0) of[mask][found++] = static_cast<std::uint8_t>(lane);
      }
    }
  }
};

/// Stores a whole vector with the kept lanes first, and returns their number. Without AVX-512,
/// Highway 1.0's own Compress copies its table to the stack at every call.
template <class T>
  requires(sizeof(T) == 4)
CALOTYPE_SHARED int store_kept(Lanes<T> values, LaneMask<T> kept, T* target) {
  const typename Lanes<T>::Tag tag;
  if constexpr (Lanes<T>::count > 8) {
    hn::StoreU(hn::Compress(values.raw, kept.bits), tag, target);
  } else {
    static constexpr SetLanes<Lanes<T>::count> table;
    const auto order =
        hn::PromoteTo(hn::RebindToSigned<decltype(tag)>{},
                      hn::LoadU(hn::Rebind<std::uint8_t, decltype(tag)>{}, table.of[ballot(kept)]));
    hn::StoreU(hn::TableLookupLanes(values.raw, hn::IndicesFromVec(tag, order)), tag, target);
  }
  return __builtin_popcount(ballot(kept));
}

}  // namespace calotype::inline CALOTYPE_TWIN_PROFILE
