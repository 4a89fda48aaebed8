// Each match of a segment is a hypothesis of its place in space. Those that other views agree with
// score highest (Hofer, Maurer and Bischof 2017), and the best becomes the segment's estimate.
//
// A Team is a warp or a vector: `each` deals out Values, and `each_one` single items.
#pragma once

#include "cuda/lines/pencil.hpp"

namespace calotype::lines {

/// exp(-x) up to ln 2, to 1e-4, and 0 beyond.
template <class T>
CALOTYPE_SHARED T similarity(T x) {
  return select(x < T(std::numbers::ln2_v<float>),
                T(0.99998F) + x * (T(-0.99789F) + x * (T(0.48094F) - x * T(0.11846F))), T(0));
}

template <class Team>
class Scorer {
 public:
  enum Column { depth_1, depth_2, slant, weight_1, weight_2, lever, neighbour, score, columns };

  CALOTYPE_SHARED static int stride_for(const MatchJob& job) {
    return job.neighbours * job.knn + Team::size;
  }
  /// In floats.
  CALOTYPE_SHARED static int workspace_size(const MatchJob& job) {
    return columns * stride_for(job);
  }

  CALOTYPE_SHARED Scorer(const MatchJob& job, float* workspace, int segment)
      : job_(job), workspace_(workspace), stride_(stride_for(job)), segment_(segment) {
    const int view = job.rays.view_of(segment);
    pairs_ = job.pairs + job.first_pair[view];
    pair_count_ = job.first_pair[view + 1] - job.first_pair[view];
    row_ = segment - job.rays.views[view].first;
    sigma_ = job.rays.views[view].sigma;
    first_ = job.rays.vec(Rays::first, segment);
    second_ = job.rays.vec(Rays::second, segment);
  }

  /// Returns the number of hypotheses.
  CALOTYPE_SHARED int run() const {
    int starts[most_neighbours + 1];
    starts[0] = 0;
    for (int k = 0; k < pair_count_; ++k)
      starts[k + 1] = starts[k] + *job_.matches_of(pairs_[k], row_);
    const int count = starts[pair_count_];
    gather(starts);
    Team::each(count, [&](int index) { complete(index); });
    Team::each(count, [&](int index) { add_up(index, starts); });

    int best = 0;
    for (int index = 1; index < count; ++index)
      best = *at(score, index) > *at(score, best) ? index : best;
    if (count == 0 || !(*at(score, best) > least_score)) {
      Team::each_one(1, [&](int) { job_.estimates[segment_] = {}; });
    } else {
      settle(best, starts);
    }
    return count;
  }

 private:
  using Value = Team::Value;
  static constexpr float least_score = 0.75F;
  static constexpr float nowhere = 1e18F;

  CALOTYPE_SHARED float* at(int column, int index) const {
    return workspace_ + column * stride_ + index;
  }
  CALOTYPE_SHARED Value load(int column, int index) const { return Team::load(at(column, index)); }

  /// Fills the columns with what `complete` makes their true contents from.
  CALOTYPE_SHARED void gather(const int* starts) const {
    Team::each_in_lists(pair_count_, job_.knn, starts, [&](int k, int rank) {
      const ViewPair& pair = pairs_[k];
      const ViewFrame& target = job_.rays.views[pair.target];
      const int index = starts[k] + rank;
      const Vec<float> normal =
          job_.rays.vec(Rays::normal, target.first + job_.matches_of(pair, row_)[1 + rank]);
      *at(lever, index) = dot(normal, pair.baseline);
      *at(depth_1, index) = dot(normal, first_);
      *at(depth_2, index) = dot(normal, second_);
      *at(weight_1, index) = dot(pair.baseline, first_);
      *at(weight_2, index) = dot(pair.baseline, second_);
      *at(slant, index) = dot(pair.baseline, pair.baseline);
      *at(score, index) = target.sigma;
      *at(neighbour, index) = k;
    });
  }

  CALOTYPE_SHARED void complete(int index) const {
    const Value depths[] = {load(lever, index) / load(depth_1, index),
                            load(lever, index) / load(depth_2, index)};
    const Value sigma = load(score, index);
    CALOTYPE_FOR(end, 0, 2) {
      const Value depth = depths[end];
      const Value from_target =
          depth * (depth - Value(2) * load(weight_1 + end, index)) + load(slant, index);
      Team::store(
          Value(1) / sqrt(depth * depth * Value(sigma_ * sigma_) + from_target * sigma * sigma),
          at(weight_1 + end, index));
    }
    // Its angle from the ray through the segment's middle. Along that ray it is too unsure.
    const auto angle = float_atan2<Value>((depths[0] + depths[1]) * Value(norm(second_ - first_)),
                                          (depths[1] - depths[0]) * Value(norm(second_ + first_)));
    constexpr float pi = Interval<float>::pi;
    const auto sure = abs(angle - Value(pi / 2)) < Value(pi / 2 - pi / 32) && depths[0] > Value(0);
    Team::store(angle * Value(job_.angle_weight), at(slant, index));
    Team::store(select(sure, depths[0], Value(nowhere)), at(depth_1, index));
    Team::store(depths[1], at(depth_2, index));
  }

  /// The sum, over the other views, of the best similarity in each.
  CALOTYPE_SHARED void add_up(int index, const int* starts) const {
    const Value weights[] = {load(weight_1, index), load(weight_2, index)};
    const Value depths[] = {load(depth_1, index) * weights[0], load(depth_2, index) * weights[1]};
    const Value angle = load(slant, index);
    Value sum = 0;
    for (int k = 0; k < pair_count_; ++k) {
      Value least = 1;
      for (int other = starts[k]; other < starts[k + 1]; ++other) {
        least = min(least, max(max(abs(depths[0] - weights[0] * Value(*at(depth_1, other))),
                                   abs(depths[1] - weights[1] * Value(*at(depth_2, other)))),
                               abs(angle - Value(*at(slant, other)))));
      }
      sum += select(load(neighbour, index) == Value(k), Value(0), similarity(least * least));
    }
    Team::store(select(load(depth_1, index) < Value(nowhere), sum, Value(0)), at(score, index));
  }

  /// Links the matches that pass within sigma_p of the best hypothesis, and averages them into it,
  /// each as far as its view fixes the depth.
  CALOTYPE_SHARED void settle(int best, const int* starts) const {
    const float depths[] = {*at(depth_1, best), *at(depth_2, best)};
    float sums[3] = {};
    Team::each_one(pair_count_, [&](int k) {
      const float reach =
          job_.rays.views[pairs_[k].target].sigma * norm(first_ * depths[0] - pairs_[k].baseline);
      float misses[] = {1, 1};
      int ranks[] = {-1, -1};
      for (int index = starts[k]; index < starts[k + 1]; ++index) {
        const float miss =
            abs(*at(lever, index)) / reach *
            max(abs(depths[0] / *at(depth_1, index) - 1), abs(depths[1] / *at(depth_2, index) - 1));
        if (!(miss < misses[1])) continue;
        const int place = miss < misses[0] ? 0 : 1;
        misses[1] = misses[0];
        ranks[1] = ranks[0];
        misses[place] = miss;
        ranks[place] = index - starts[k];
      }
      CALOTYPE_FOR(link, 0, MatchJob::links_each) {
        job_.links_of(segment_, k)[link] =
            ranks[link] < 0 ? no_row : job_.matches_of(pairs_[k], row_)[1 + ranks[link]];
      }
      if (ranks[0] < 0) return;
      const int index = starts[k] + ranks[0];
      const float root = *at(lever, index) / reach * (1 - misses[0] * misses[0]);
      sums[0] += root * root / *at(depth_1, index);
      sums[1] += root * root / *at(depth_2, index);
      sums[2] += root * root;
    });
    CALOTYPE_FOR(k, 0, 3) sums[k] = Team::sum_of_ones(sums[k]);
    Team::each_one(1, [&](int) {
      job_.estimates[segment_] = {{sums[2] / sums[0], sums[2] / sums[1]}, *at(score, best)};
    });
  }

  const MatchJob& job_;
  float* workspace_;
  int stride_;
  int segment_;
  const ViewPair* pairs_;
  int pair_count_;
  int row_;
  float sigma_;
  Vec<float> first_;
  Vec<float> second_;
};

}  // namespace calotype::lines
