#include "host/clean/loop_twin.hpp"

#include "runtime/lane_packing.hpp"

namespace calotype::clean {
namespace {

constexpr int points = Segment::points;
using Tag = hn::CappedTag<float, points>;
constexpr int lanes = hn::MaxLanes(Tag{});
using Scores = Lanes<float>;
using Indices = Lanes<std::int32_t>;

/// The segments that lie wholly within a cross term, and where.
struct Hits {
  static constexpr int most = 1024;

  int count = 0;
  std::int32_t offsets[most + Indices::count];
  std::int32_t entries[most + Indices::count];
};

/// Every `Step`-th number.
template <int Step>
CALOTYPE_SHARED hn::Vec<Tag> load_every(const float* first) {
  if constexpr (Step == 1) {
    return hn::LoadU(Tag{}, first);
  } else {
    return hn::ConcatEven(Tag{}, load_every<Step / 2>(first + std::ptrdiff_t{lanes} * Step / 2),
                          load_every<Step / 2>(first));
  }
}

CALOTYPE_SHARED void subtract_from(float* values, float flux, hn::Vec<Tag> response) {
  hn::StoreU(hn::NegMulAdd(hn::Set(Tag{}, flux), response, hn::LoadU(Tag{}, values)), Tag{},
             values);
}

/// A `Step` of 0 stands for any `step`. Nearly every response misses the cache, so it is asked for
/// well before its use.
template <int Step>
void subtract_hits(const float* term, const Hits& hits, std::ptrdiff_t step, float flux,
                   float* values) {
  constexpr int line = 16;
  constexpr int ahead = Step == 0 ? 4 : 32 / (1 + Step / 2);
  if (Step > 0) step = Step;
  const auto prefetch = [&](int hit) __attribute__((always_inline)) {
    const float* const first = term + hits.offsets[hit];
    for (int point = 0; point < points - 1; point += Step == 0 ? 1 : line / Step)
      __builtin_prefetch(first + point * step);
    __builtin_prefetch(first + (points - 1) * step);
  };
  for (int hit = 0; hit < min(ahead, hits.count); ++hit) prefetch(hit);
  for (int hit = 0; hit < hits.count; ++hit) {
    if (hit + ahead < hits.count) prefetch(hit + ahead);
    for (int lane = 0; lane < points; lane += lanes) {
      const float* const first = term + hits.offsets[hit] + lane * step;
      hn::Vec<Tag> response;
      if constexpr (Step > 0) {
        response = load_every<Step>(first);
      } else {
        const hn::RebindToSigned<Tag> tag;
        response = hn::GatherIndex(Tag{}, first,
                                   hn::Mul(hn::Iota(tag, 0), hn::Set(tag, static_cast<int>(step))));
      }
      subtract_from(values + hits.entries[hit] + lane, flux, response);
    }
  }
}

/// For a segment across the term's edge.
void subtract_pointwise(const CrossTerm& term, const Segment& source, float flux,
                        const SegmentRun& run, int index, float* values) {
  float responses[points];
  for (int point = 0; point < points; ++point) {
    responses[point] =
        term.at(run.x[index] + (point << run.shift) - source.x, run.y[index] - source.y);
  }
  for (int lane = 0; lane < points; lane += lanes)
    subtract_from(values + run.entry[index] + lane, flux, load_every<1>(responses + lane));
}

}  // namespace

template <Profile profile>
void subtract_term(const CrossTerm& term, const Segment& source, float flux, const SegmentRun& run,
                   float* values) {
  const int step = 1 << (run.shift - term.shift);
  const auto place = [&](const std::int32_t* pixels, int origin,
                         int centre) __attribute__((always_inline)) {
    return Indices(hn::ShiftRightSame((Indices::load(pixels) - origin).raw, term.shift)) + centre;
  };
  for (int begin = 0; begin < run.count; begin += Hits::most) {
    Hits hits;
    for (int at = begin; at < min(begin + Hits::most, run.count); at += Indices::count) {
      const Indices column = place(run.x + at, source.x, term.centre_x);
      const Indices row = place(run.y + at, source.y, term.centre_y);
      const auto touches =
          row > -1 && row < term.height && column > -points * step && column < term.width;
      const auto within = touches && column > -1 && column < term.width + 1 - points * step;
      store_kept(select(within, row, 0) * term.pitch + column, within, hits.offsets + hits.count);
      hits.count += store_kept(Indices::load(run.entry + at), within, hits.entries + hits.count);
      for (std::uint32_t edge = ballot(touches && !within); edge != 0; edge &= edge - 1) {
        subtract_pointwise(term, source, flux, run, at + lowest_bit(edge), values);
      }
    }
    const auto subtract = step == 1   ? subtract_hits<1>
                          : step == 2 ? subtract_hits<2>
                          : step == 4 ? subtract_hits<4>
                          : step == 8 ? subtract_hits<8>
                                      : subtract_hits<0>;
    subtract(term.first, hits, step, flux, values);
  }
}

template <Profile profile>
Pick best_entry(const ComponentLoop& loop, int share, int shares) {
  const auto scores_at = [&](int entry) __attribute__((always_inline)) {
    Scores sum = Scores::load(loop.values + entry);
    for (std::int64_t channel = 1; channel < loop.channels; ++channel)
      sum += Scores::load(loop.values + channel * loop.entries + entry);
    return Scores::load(loop.weights + entry) * (loop.only_positive ? sum : abs(sum));
  };
  const auto each_vector = [&](int block, const auto& visit) __attribute__((always_inline)) {
    const int end = min(block + block_entries, loop.entries);
    for (int entry = block; entry < end; entry += Scores::count) visit(entry);
  };

  Pick best{0, 0};
  for (int block = share * block_entries; block < loop.entries; block += shares * block_entries) {
    Scores top = 0;
    each_vector(block, [&](int entry) { top = max(scores_at(entry), top); });
    const float score = hn::GetLane(hn::MaxOfLanes(Scores::Tag{}, top.raw));
    if (score > best.score) best = {block, score};
  }
  if (best.score == 0) return best;
  int first = loop.entries;
  each_vector(best.entry, [&](int entry) {
    const std::uint32_t equal = ballot(scores_at(entry) == best.score);
    if (equal != 0) first = min(first, entry + lowest_bit(equal));
  });
  return {first, best.score};
}

template void subtract_term<twin_profile>(const CrossTerm&, const Segment&, float,
                                          const SegmentRun&, float*);
template Pick best_entry<twin_profile>(const ComponentLoop&, int, int);

}  // namespace calotype::clean
