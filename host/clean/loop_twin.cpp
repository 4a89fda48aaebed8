#include "host/clean/loop_twin.hpp"

#include "runtime/lanes.hpp"

namespace calotype::clean {
namespace {

constexpr int points = Segment::points;
using Tag = hn::CappedTag<float, points>;
using IndexTag = hn::RebindToSigned<Tag>;
constexpr int lanes = hn::MaxLanes(Tag{});

/// Where a segment's eight responses are: in the term itself if they are adjacent, else in `spare`.
CALOTYPE_SHARED const float* responses(const CrossTerm& term, const Segment& segment,
                                       const Segment& source, float* spare) {
  const int column = term.column(segment.x - source.x);
  const int row = term.row(segment.y - source.y);
  const int step = 1 << (segment.shift - term.shift);
  if (column >= 0 && column + (points - 1) * step < term.width && row >= 0 && row < term.height) {
    const float* const first = term.first + std::int64_t{row} * term.pitch + column;
    if (step == 1) return first;
    for (std::int64_t n = 0; n < points; ++n) spare[n] = first[n * step];
    return spare;
  }
  static constexpr float zeros[points] = {};
  if (row < 0 || row >= term.height || column >= term.width || column + (points - 1) * step < 0)
    return zeros;
  for (int n = 0; n < points; ++n) {
    spare[n] = term.at(segment.x + (n << segment.shift) - source.x, segment.y - source.y);
  }
  return spare;
}

/// The highest score that each lane has met, and where.
class Leaders {
 public:
  CALOTYPE_SHARED void meet(const ComponentLoop& loop, int entry, hn::Vec<Tag> sum) {
    const auto score =
        hn::Mul(hn::LoadU(Tag{}, loop.weights + entry), loop.only_positive ? sum : hn::Abs(sum));
    where_ = hn::IfThenElse(hn::RebindMask(IndexTag{}, hn::Gt(score, top_)),
                            hn::Set(IndexTag{}, entry), where_);
    top_ = hn::Max(score, top_);
  }

  CALOTYPE_SHARED Pick best() const {
    float scores[lanes];
    std::int32_t entries[lanes];
    hn::StoreU(top_, Tag{}, scores);
    hn::StoreU(where_, IndexTag{}, entries);
    Pick leader{entries[0], scores[0]};
    for (int lane = 1; lane < lanes; ++lane) {
      const Pick pick{entries[lane] + lane, scores[lane]};
      if (pick.score > leader.score || (pick.score == leader.score && pick.entry < leader.entry))
        leader = pick;
    }
    return leader;
  }

 private:
  hn::Vec<Tag> top_ = hn::Zero(Tag{});
  hn::Vec<IndexTag> where_ = hn::Zero(IndexTag{});
};

/// Takes a component from one channel, and gives that channel's best entry. It goes in two passes,
/// so that the first has only loads in flight, which mostly miss the cache.
Pick subtract(const ComponentLoop loop, int channel, const Segment source, float flux) {
  constexpr int chunk = 64;
  const int count = loop.entries / points;
  const CrossTerm* const terms =
      loop.terms + std::int64_t{channel * loop.scales + source.scale} * loop.scales;
  float* const values = loop.values + std::int64_t{channel} * loop.entries;
  Leaders leaders;
  for (int first = 0, size = 0; first < count; first += size) {
    float spare[chunk][points];
    const float* found[chunk];
    const int scale = loop.segments[first].scale;
    const CrossTerm term = terms[scale];
    const int most = min(chunk, count - first);
    for (size = 0; size < most && loop.segments[first + size].scale == scale; ++size) {
      found[size] = responses(term, loop.segments[first + size], source, spare[size]);
      __builtin_prefetch(found[size]);
    }
    for (int n = 0; n < size; ++n) {
      for (int lane = 0; lane < points; lane += lanes) {
        const int entry = (first + n) * points + lane;
        const auto value = hn::NegMulAdd(hn::Set(Tag{}, flux), hn::LoadU(Tag{}, found[n] + lane),
                                         hn::LoadU(Tag{}, values + entry));
        hn::StoreU(value, Tag{}, values + entry);
        leaders.meet(loop, entry, value);
      }
    }
  }
  return leaders.best();
}

Pick best_of_sums(const ComponentLoop& loop) {
  Leaders leaders;
  for (int entry = 0; entry < loop.entries; entry += lanes) {
    auto sum = hn::LoadU(Tag{}, loop.values + entry);
    for (std::int64_t channel = 1; channel < loop.channels; ++channel) {
      sum = hn::Add(sum, hn::LoadU(Tag{}, loop.values + channel * loop.entries + entry));
    }
    leaders.meet(loop, entry, sum);
  }
  return leaders.best();
}

}  // namespace

template <Profile profile>
void run_loop(const ComponentLoop& loop) {
  float lowest = INFINITY;
  Pick best = best_of_sums(loop);
  for (int iteration = 0;; ++iteration) {
    lowest = min(lowest, best.score);
    if (loop.ends(iteration, best, loop.sum_at(best.entry), lowest, *loop.end)) return;
    const int entry = best.entry;
    loop.picks[iteration] = best;
    Segment source = loop.segments[entry / points];
    source.x += entry % points << source.shift;
    for (int channel = 0; channel < loop.channels; ++channel) {
      const float flux = loop.flux(channel, entry, source.scale);
      loop.fluxes[std::int64_t{iteration} * loop.channels + channel] = flux;
      best = subtract(loop, channel, source, flux);
    }
    if (loop.channels > 1) best = best_of_sums(loop);
  }
}

template void run_loop<twin_profile>(const ComponentLoop&);

}  // namespace calotype::clean
