// Epipolar matching as a 1D problem. The planes through a baseline form a pencil, in which a
// segment is an interval of angle; two segments match as far as their intervals overlap.
#pragma once

#include <bit>

#include "cuda/common/arctangent.hpp"
#include "cuda/lines/rays.hpp"

namespace calotype::lines {

inline constexpr int most_neighbours = 32;
inline constexpr int most_knn = 48;

struct ViewPair {
  int source, target;
  /// From the source's centre to the target's.
  Vec<float> baseline;
  /// Across the baseline: towards the angle 0, and a quarter turn on.
  Vec<float> ahead, aside;
  /// No ray of the target has a larger angle.
  float range;
  /// Where its matches begin: for each source segment a count, and then `knn` rows, best first.
  std::int64_t matches;
};

template <class T>
struct Interval {
  static constexpr float pi = std::numbers::pi_v<float>;

  /// A segment that lies along its epipolar line to a pixel has none: its half width is 0.
  template <class Load>
  CALOTYPE_SHARED Interval(const ViewPair& pair, const Rays& rays, int segment, const Load& load) {
    const auto seen = [&](int column, const Vec<float>& axis) {
      return dot(rays.vec(column, segment, load), axis.as<T>());
    };
    const T x1 = seen(Rays::first, pair.ahead);
    const T y1 = seen(Rays::first, pair.aside);
    const T x2 = seen(Rays::second, pair.ahead);
    const T y2 = seen(Rays::second, pair.aside);
    const T sweep = float_atan2<T>(x1 * y2 - y1 * x2, x1 * x2 + y1 * y2);
    const T angle = float_atan2<T>(y1, x1) + sweep * T(0.5F);
    centre = angle + select(angle > T(pi), T(-2 * pi), select(angle < T(-pi), T(2 * pi), T(0)));
    const T pixel = load(rays.at(Rays::pixel, segment));
    half = select(sweep * sweep * (x1 * x1 + y1 * y1) > pixel * pixel, abs(sweep) * T(0.5F), T(0));
  }

  T centre;
  T half;
};

/// A pair's target segments, sorted by their class of width and then by their centre.
struct PencilIndex {
  static constexpr int classes = 6;
  static constexpr int buckets = 1024;
  static constexpr int cells = classes * buckets;
  /// `plane` times a unit ray of the source is the inverse of the depth at which the ray meets it.
  enum Column { centre, half, plane, rank = plane + 3, columns };

  /// cells + 1 of them.
  int* starts;
  float* values;
  int stride;
  float range;

  /// Half widths of class k are below 2 / 4^k, and but for the last class above a quarter of that.
  CALOTYPE_SHARED static int class_of(float half_width) {
    return max(0, min((127 - (std::bit_cast<int>(half_width) >> 23)) / 2, classes - 1));
  }
  CALOTYPE_SHARED int bucket_of(float angle) const {
    return static_cast<int>(
        max(0.0F, min((angle + range) * (0.5F * buckets / range), buckets - 1.0F)));
  }
  CALOTYPE_SHARED int cell_of(float angle, float half_width) const {
    return class_of(half_width) * buckets + bucket_of(angle);
  }
  CALOTYPE_SHARED float* at(int column, int slot) const { return values + column * stride + slot; }

  CALOTYPE_SHARED void store(int slot, float angle, float half_width, const ViewPair& pair,
                             const Rays& rays, int row) const {
    const Vec<float> normal = rays.vec(Rays::normal, rays.views[pair.target].first + row);
    const Vec<float> scaled = normal * (1 / dot(normal, pair.baseline));
    const float record[] = {angle,    half_width, scaled.x,
                            scaled.y, scaled.z,   static_cast<float>(no_row - row)};
    CALOTYPE_FOR(column, 0, columns) * at(column, slot) = record[column];
  }

  /// Calls keep(passes, key) for the targets that may overlap a source segment, `Lanes` at a time.
  /// Keys are whole numbers that rise with the overlap, to 1/255, and then with the length.
  template <class T, int Lanes, class Load, class Keep>
  CALOTYPE_SHARED void scan(float angle, float half_width, Vec<float> first, Vec<float> second,
                            float least, T lane, const Load& load, const Keep& keep) const {
    constexpr float turn = 2 * Interval<float>::pi;
    const float widest = half_width / least;
    for (int k = class_of(widest), last = class_of(half_width * least); k <= last; ++k) {
      const float other = min(widest, 2.0F / (1 << 2 * k));
      const float reach = (half_width + other) * (1 - least) / (1 + least);
      const int wraps = abs(angle) + reach > turn / 2 ? 2 : 1;
      int end = 0;
      for (int wrap = 0; wrap < wraps; ++wrap) {
        // The lower range first, so that the upper can leave out what the two share.
        const float middle = wraps == 1 ? angle : angle + (wrap - (angle > 0 ? 1 : 0)) * turn;
        const int begin = max(starts[k * buckets + bucket_of(middle - reach)], end);
        end = starts[k * buckets + bucket_of(middle + reach) + 1];
        for (int slot = begin; slot < end; slot += Lanes) {
          const T apart = abs(load(at(centre, slot)) - T(angle));
          const T gap = min(apart, T(turn) - apart);
          const T width = load(at(half, slot));
          const T common = min(width + T(half_width) - gap, T(2) * min(width, T(half_width)));
          const T overlap = common / (T(2) * (width + T(half_width)) - common);
          const Vec<T> target{load(at(plane, slot)), load(at(plane + 1, slot)),
                              load(at(plane + 2, slot))};
          const T nearness = min(dot(target, first.as<T>()), dot(target, second.as<T>()));
          constexpr float rounder = 0x1.8p39F;  // Its last place is 65536.
          keep(overlap > T(least) && nearness > T(0) && lane < T(end - slot),
               (overlap * T(255 * 65536.0F) + T(rounder)) - T(rounder) + load(at(rank, slot)));
        }
      }
    }
  }

  CALOTYPE_SHARED static Row row_of(float key) { return static_cast<Row>(~static_cast<int>(key)); }
};

/// The pairs of a batch of source views, and what becomes of them.
struct MatchJob {
  /// A segment keeps so many links in each neighbour.
  static constexpr int links_each = 2;

  Rays rays;
  const ViewPair* pairs;
  /// For each view, and one more.
  const std::int32_t* first_pair;
  int neighbours;
  int knn;
  float min_overlap;
  /// 1 / (sqrt(2) sigma_a).
  float angle_weight;

  /// Pairs count from the start of the model's.
  Row* matches;
  std::int64_t first_match;
  Estimate* estimates;
  /// (segment, neighbour, links_each): the segments that agree with a segment's estimate.
  Row* links;
  std::uint64_t* hypotheses;

  CALOTYPE_SHARED Row* matches_of(const ViewPair& pair, int row) const {
    return matches + (pair.matches - first_match + std::int64_t{row} * (knn + 1));
  }
  CALOTYPE_SHARED Row* links_of(int segment, int neighbour) const {
    return links + (std::int64_t{segment} * neighbours + neighbour) * links_each;
  }
};

}  // namespace calotype::lines
