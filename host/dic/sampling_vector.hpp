// A vector as the Team of the solvers (cuda/dic/subset_solver.hpp). For the twins' sources alone.
#pragma once

#include "cuda/dic/interpolants.hpp"
#include "cuda/dic/matches.hpp"
#include "generators/dic/layout.hpp"
#include "host/common/vector_team.hpp"

namespace calotype::dic::inline CALOTYPE_TWIN_PROFILE {

struct SamplingVector : VectorTeam {
  template <class Visit>
  CALOTYPE_SHARED static void each_in_row(int begin, int end, const Visit& visit) {
    Value place = Value::iota() + Value(begin);
    for (int x = begin; x < end; x += size, place += Value(size))
      visit(x, place, place < Value(end));
  }

  template <class Visit>
  CALOTYPE_SHARED static void each_in_square(int side, const Visit& visit) {
    each_in_row(0, side, [&](int column, Value lane, Value::Mask live) {
      for (int row = 0; row < side; ++row) visit(column, row, lane, live);
    });
  }

  template <class Span, class Visit>
  CALOTYPE_SHARED static void each_in_spans(const Span* span, const Span* end, const Visit& visit) {
    for (; span != end; ++span) {
      for (int y = span->y; y < span->y + span->rows; ++y) {
        each_in_row(span->begin, span->end,
                    [&](int x, Value place, Value::Mask live) { visit(x, y, place, live); });
      }
    }
  }

  /// Lane i is at (x + i + u, y + v). Calls use(fraction of x, fraction of y, tap).
  template <class Kernel, class Use>
  CALOTYPE_SHARED static auto sample(const Plane& plane, int x, int y, Value u, Value v,
                                     const Use& use) {
    constexpr int taps = Kernel::taps;
    constexpr int loaded = taps > 4 ? taps : 4;
    const Value floor_u = floor(u);
    const Value floor_v = floor(v);
    const float first_u = hn::GetLane(floor_u.raw);
    const float first_v = hn::GetLane(floor_v.raw);
    const Value across = u - Value(first_u);
    const Value down = v - Value(first_v);
    const int left = x + static_cast<int>(first_u) - taps_before<Kernel>;
    const int top = y + static_cast<int>(first_v) - taps_before<Kernel>;
    const auto strays = [](Value fraction) {
      return fraction < Value(-Kernel::slack) || fraction >= Value(1 + Kernel::slack);
    };
    if (!any(strays(across) || strays(down)) && left >= -margin && top >= -margin &&
        left + size + taps <= plane.width + margin && top + taps <= plane.height + margin) {
      const float* first = plane.at(left, top);
      return use(across, down, [&](int i, int j) { return load(first + j * plane.pitch + i); });
    }

    const auto corner = [](Value place, int extent) {
      const Value first = place - Value(taps_before<Kernel>);
      const Value within = max(Value(-margin), min(first, Value(extent + margin - loaded)));
      return hn::ConvertTo(IndexTag{}, select(first == first, within, Value(0)).raw);
    };
    std::int32_t offsets[size];
    hn::StoreU(
        hn::Add(hn::Mul(corner(Value(y) + floor_v, plane.height), hn::Set(IndexTag{}, plane.pitch)),
                corner(Value(x) + Value::iota() + floor_u, plane.width)),
        IndexTag{}, offsets);
    Value patch[taps][loaded];
    CALOTYPE_FOR(j, 0, taps) {
      if constexpr (taps > 4) gather_four(plane.at(taps - 4, j), offsets, patch[j] + taps - 4);
      gather_four(plane.at(0, j), offsets, patch[j]);
    }
    return use(u - floor_u, v - floor_v, [&](int i, int j) { return patch[j][i]; });
  }

 private:
  using Tag = Value::Tag;
  using IndexTag = hn::RebindToSigned<Tag>;

  /// Four neighbours from each fourth offset, one group to each 128-bit block.
  template <class D>
  CALOTYPE_SHARED static hn::Vec<D> load_blocks(D tag, const float* base,
                                                const std::int32_t* offsets) {
    if constexpr (hn::MaxLanes(D{}) == 4) {
      return hn::LoadU(tag, base + offsets[0]);
    } else {
      const hn::Half<D> half;
      return hn::Combine(tag, load_blocks(half, base, offsets + hn::MaxLanes(half)),
                         load_blocks(half, base, offsets));
    }
  }

  /// values[i] gets base[offset + i] of each lane. Several times as fast as gather instructions.
  CALOTYPE_SHARED static void gather_four(const float* base, const std::int32_t* offsets,
                                          Value* values) {
    const Tag tag;
    hn::Vec<Tag> rows[4];
    CALOTYPE_FOR(k, 0, 4) rows[k] = load_blocks(tag, base, offsets + k);
    const auto lower = [&](auto a, auto b) { return hn::InterleaveLower(tag, a, b); };
    const auto upper = [&](auto a, auto b) { return hn::InterleaveUpper(tag, a, b); };
    values[0] = lower(lower(rows[0], rows[2]), lower(rows[1], rows[3]));
    values[1] = upper(lower(rows[0], rows[2]), lower(rows[1], rows[3]));
    values[2] = lower(upper(rows[0], rows[2]), upper(rows[1], rows[3]));
    values[3] = upper(upper(rows[0], rows[2]), upper(rows[1], rows[3]));
  }
};

}  // namespace calotype::dic::inline CALOTYPE_TWIN_PROFILE
