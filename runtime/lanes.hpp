// A vector of numbers that reads like one number, for the CPU twins. Include it only from a source
// that is compiled once per profile (TWINS in calotype_add_library).
#pragma once

#include <hwy/highway.h>

#include <cstdint>
#include <type_traits>

#include "runtime/host_device.hpp"
#include "runtime/profile.hpp"

namespace calotype {

namespace hn = hwy::HWY_NAMESPACE;

inline namespace CALOTYPE_TWIN_PROFILE {

template <class T>
struct LaneMask {
  hn::Mask<hn::ScalableTag<T>> bits;

  // Both sides are always evaluated.
  CALOTYPE_SHARED friend LaneMask operator&&(LaneMask a, LaneMask b) {
    return {hn::And(a.bits, b.bits)};
  }
  CALOTYPE_SHARED friend LaneMask operator||(LaneMask a, LaneMask b) {
    return {hn::Or(a.bits, b.bits)};
  }
  CALOTYPE_SHARED friend LaneMask operator!(LaneMask a) { return {hn::Not(a.bits)}; }
  CALOTYPE_SHARED friend bool any(LaneMask a) {
    return !hn::AllFalse(hn::ScalableTag<T>{}, a.bits);
  }
  /// Lane i as bit i, like a warp's ballot.
  CALOTYPE_SHARED friend std::uint32_t ballot(LaneMask a) {
    std::uint8_t bytes[8] = {};
    hn::StoreMaskBits(hn::ScalableTag<T>{}, a.bits, bytes);
    return bytes[0] | bytes[1] << 8;
  }
};

template <class T>
struct Lanes {
  using Tag = hn::ScalableTag<T>;
  using Mask = LaneMask<T>;
  static constexpr int count = static_cast<int>(hn::MaxLanes(Tag{}));

  hn::Vec<Tag> raw;

  Lanes() = default;
  CALOTYPE_SHARED Lanes(hn::Vec<Tag> vector) : raw(vector) {}
  template <class Number>
    requires std::is_arithmetic_v<Number>
  CALOTYPE_SHARED Lanes(Number value) : raw(hn::Set(Tag{}, static_cast<T>(value))) {}

  CALOTYPE_SHARED static Lanes load(const T* source) { return hn::LoadU(Tag{}, source); }
  CALOTYPE_SHARED void store(T* target) const { hn::StoreU(raw, Tag{}, target); }
  /// 0, 1, 2 and so on.
  CALOTYPE_SHARED static Lanes iota() { return hn::Iota(Tag{}, 0); }

  CALOTYPE_SHARED friend Lanes operator+(Lanes a, Lanes b) { return hn::Add(a.raw, b.raw); }
  CALOTYPE_SHARED friend Lanes operator-(Lanes a, Lanes b) { return hn::Sub(a.raw, b.raw); }
  CALOTYPE_SHARED friend Lanes operator*(Lanes a, Lanes b) { return hn::Mul(a.raw, b.raw); }
  CALOTYPE_SHARED friend Lanes operator/(Lanes a, Lanes b) { return hn::Div(a.raw, b.raw); }
  CALOTYPE_SHARED friend Lanes operator-(Lanes a) { return hn::Neg(a.raw); }
  CALOTYPE_SHARED Lanes& operator+=(Lanes other) { return *this = *this + other; }

  CALOTYPE_SHARED friend Mask operator<(Lanes a, Lanes b) { return {hn::Lt(a.raw, b.raw)}; }
  CALOTYPE_SHARED friend Mask operator<=(Lanes a, Lanes b) { return {hn::Le(a.raw, b.raw)}; }
  CALOTYPE_SHARED friend Mask operator>(Lanes a, Lanes b) { return b < a; }
  CALOTYPE_SHARED friend Mask operator>=(Lanes a, Lanes b) { return b <= a; }
  CALOTYPE_SHARED friend Mask operator==(Lanes a, Lanes b) { return {hn::Eq(a.raw, b.raw)}; }

  CALOTYPE_SHARED friend Lanes select(Mask condition, Lanes yes, Lanes no) {
    return hn::IfThenElse(condition.bits, yes.raw, no.raw);
  }
  CALOTYPE_SHARED friend Lanes min(Lanes a, Lanes b) { return hn::Min(a.raw, b.raw); }
  CALOTYPE_SHARED friend Lanes max(Lanes a, Lanes b) { return hn::Max(a.raw, b.raw); }
  CALOTYPE_SHARED friend Lanes abs(Lanes a) { return hn::Abs(a.raw); }
  CALOTYPE_SHARED friend Lanes sqrt(Lanes a) { return hn::Sqrt(a.raw); }
};

/// An index for each lane of a Lanes<T>, to remember where a value came from.
template <class T>
struct LaneIndices {
  using Tag = hn::RebindToSigned<hn::ScalableTag<T>>;

  hn::Vec<Tag> raw;

  CALOTYPE_SHARED LaneIndices(hn::Vec<Tag> vector) : raw(vector) {}
  CALOTYPE_SHARED LaneIndices(std::int32_t index) : raw(hn::Set(Tag{}, index)) {}

  CALOTYPE_SHARED void store(std::int32_t* target) const {
    hn::TFromD<Tag> indices[Lanes<T>::count];
    hn::StoreU(raw, Tag{}, indices);
    for (int lane = 0; lane < Lanes<T>::count; ++lane) target[lane] = indices[lane];
  }

  CALOTYPE_SHARED friend LaneIndices select(LaneMask<T> condition, LaneIndices yes,
                                            LaneIndices no) {
    return hn::IfThenElse(hn::RebindMask(Tag{}, condition.bits), yes.raw, no.raw);
  }
};

/// The library's function, lane by lane: double precision is for checking, not for speed.
CALOTYPE_SHARED Lanes<double> atan2(Lanes<double> y, Lanes<double> x) {
  double ys[Lanes<double>::count];
  double xs[Lanes<double>::count];
  y.store(ys);
  x.store(xs);
  for (int lane = 0; lane < Lanes<double>::count; ++lane) ys[lane] = ::atan2(ys[lane], xs[lane]);
  return Lanes<double>::load(ys);
}

}  // namespace CALOTYPE_TWIN_PROFILE
}  // namespace calotype
