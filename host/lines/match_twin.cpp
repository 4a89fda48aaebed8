#include "host/common/vector_team.hpp"
#include "host/lines/twins.hpp"
#include "runtime/lane_packing.hpp"

namespace calotype::lines {
namespace {

using Value = VectorTeam::Value;
constexpr int lanes = VectorTeam::size;
constexpr auto load = [](const float* source) { return Value::load(source); };

/// The largest of the keys that it is given.
class BestKeys {
 public:
  CALOTYPE_SHARED explicit BestKeys(int wanted) : wanted_(wanted) {}

  CALOTYPE_SHARED void clear() { count_ = 0; }

  CALOTYPE_SHARED void add(Value::Mask passes, Value keys) {
    count_ += store_kept(keys, passes, keys_ + count_);
    if (count_ >= capacity) sort();
  }

  CALOTYPE_SHARED void write(Row* matches) {
    sort();
    matches[0] = static_cast<Row>(count_);
    for (int k = 0; k < wanted_; ++k) matches[1 + k] = PencilIndex::row_of(keys_[k]);
  }

 private:
  static constexpr int capacity = most_knn + 16;

  /// Keys are distinct, so a key's place is the number of larger ones. That needs no branch.
  CALOTYPE_SHARED void sort() {
    for (int first = 0; first < count_; first += lanes) {
      const Value keys =
          select(Value::iota() < Value(count_ - first), load(keys_ + first), Value(0));
      const hn::RebindToSigned<Value::Tag> tag;
      auto ranks = hn::Zero(tag);
      for (int k = 0; k < count_; ++k) {
        ranks = hn::Sub(ranks,
                        hn::VecFromMask(tag, hn::RebindMask(tag, (keys < Value(keys_[k])).bits)));
      }
      std::int32_t places[lanes];
      hn::StoreU(ranks, tag, places);
      CALOTYPE_FOR(lane, 0, lanes) sorted_[places[lane]] = keys_[first + lane];
    }
    count_ = min(count_, wanted_);
    for (int first = 0; first < wanted_; first += lanes) load(sorted_ + first).store(keys_ + first);
  }

  float keys_[capacity + 2 * lanes] = {};
  float sorted_[capacity + 2 * lanes] = {};
  int count_ = 0;
  int wanted_;
};

CALOTYPE_SHARED void find_intervals(const MatchJob& job, const ViewPair& pair,
                                    const ViewFrame& view, float* centres, float* halves) {
  for (int row = 0; row < view.count; row += lanes) {
    const Interval<Value> interval(pair, job.rays, view.first + row, load);
    interval.centre.store(centres + row);
    interval.half.store(halves + row);
  }
}

}  // namespace

template <Profile>
[[gnu::flatten]] void match_pair(const MatchJob& shared_job, int pair_index, float* workspace,
                                 int most_rows) {
  const MatchJob job = shared_job;
  const ViewPair pair = job.pairs[pair_index];
  const int stride = most_rows + 16;
  const PencilIndex index{reinterpret_cast<int*>(workspace), workspace + PencilIndex::cells + 16,
                          stride, pair.range};
  float* centres = index.at(PencilIndex::columns, 0);
  float* halves = centres + stride;
  int* cells = reinterpret_cast<int*>(halves + stride);

  const ViewFrame& target = job.rays.views[pair.target];
  find_intervals(job, pair, target, centres, halves);
  __builtin_memset(index.starts, 0, sizeof(int) * (PencilIndex::cells + 2));
  for (int row = 0; row < target.count; ++row) {
    cells[row] = halves[row] > 0 ? index.cell_of(centres[row], halves[row]) : PencilIndex::cells;
    ++index.starts[cells[row]];
  }
  for (int cell = 0; cell < PencilIndex::cells; ++cell)
    index.starts[cell + 1] += index.starts[cell];
  for (int row = 0; row < target.count; ++row) {
    index.store(--index.starts[cells[row]], centres[row], halves[row], pair, job.rays, row);
  }

  const ViewFrame& source = job.rays.views[pair.source];
  find_intervals(job, pair, source, centres, halves);
  BestKeys best(job.knn);
  for (int row = 0; row < source.count; ++row) {
    best.clear();
    if (halves[row] > 0) {
      index.scan<Value, lanes>(
          centres[row], halves[row], job.rays.vec(Rays::first, source.first + row),
          job.rays.vec(Rays::second, source.first + row), job.min_overlap, Value::iota(), load,
          [&](Value::Mask passes, Value keys) { best.add(passes, keys); });
    }
    best.write(job.matches_of(pair, row));
  }
}

template void match_pair<twin_profile>(const MatchJob&, int, float*, int);

}  // namespace calotype::lines
