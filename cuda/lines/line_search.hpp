// Finds the segments of a view that lie on a line: for collinearity, and to complete tracks.
#pragma once

#include "cuda/lines/rays.hpp"

namespace calotype::lines {

/// A plane through a view's centre, and the arc of it that is of interest.
struct LineQuery {
  int view;
  Vec<float> normal;
  Vec<float> middle;
  float half_angle;
};

struct SearchJob {
  /// The first so many by row, which are the longest. `no_row` ends a shorter list.
  static constexpr int most_found = 8;

  Rays rays;
  /// Null asks, for each segment, for those that are collinear with it and clear of it.
  const LineQuery* queries;
  int count;
  float pixels;
  Row* found;

  /// Team::passing(test) is a bit for each of its Values.
  template <class Team>
  CALOTYPE_SHARED void search(int index) const {
    using Value = Team::Value;
    const ViewFrame& view =
        rays.views[queries != nullptr ? queries[index].view : rays.view_of(index)];
    const Vec<float> normal =
        queries != nullptr ? queries[index].normal : rays.vec(Rays::normal, index);
    const Vec<Value> plane = normal.as<Value>();
    Row* rows = found + std::int64_t{index} * most_found;
    int kept = 0;
    for (int row = 0; row < view.count && kept < most_found; row += Team::size) {
      const int lane = min(row + Team::lane(), view.count - 1);
      const Value off = dot(
          rays.vec(Rays::first, view.first + lane, [](const float* at) { return Team::load(at); }),
          plane);
      // A pixel's angle is largest at the middle of the image.
      for (unsigned bits = Team::passing(abs(off) < Value(1.1F * pixels * view.pixel)); bits != 0;
           bits &= bits - 1) {
        const int other = row + lowest_bit(bits);
        if (other >= view.count || kept == most_found || !lies_on(normal, view.first + other))
          continue;
        if (queries != nullptr ? overlaps(queries[index], view.first + other)
                               : is_partner(index, view.first + other)) {
          if (Team::lane() == 0) rows[kept] = static_cast<Row>(other);
          ++kept;
        }
      }
    }
    if (kept < most_found && Team::lane() == 0) rows[kept] = no_row;
  }

 private:
  CALOTYPE_SHARED bool lies_on(Vec<float> normal, int segment) const {
    return max(abs(dot(rays.vec(Rays::first, segment), normal)),
               abs(dot(rays.vec(Rays::second, segment), normal))) <
           pixels * *rays.at(Rays::pixel, segment);
  }

  CALOTYPE_SHARED bool overlaps(const LineQuery& query, int segment) const {
    const Vec<float> first = rays.vec(Rays::first, segment);
    const Vec<float> second = rays.vec(Rays::second, segment);
    // Chords stand in for angles.
    return norm(unit(first + second) - query.middle) < query.half_angle + norm(second - first) / 2;
  }

  /// No end of either lies in the closed disc that has the other as its diameter.
  CALOTYPE_SHARED bool is_partner(int segment, int other) const {
    const auto is_clear = [&](int of, int disc) {
      const auto outside = [&](int column) {
        const Vec<float> end = rays.vec(column, of);
        return dot(end - rays.vec(Rays::first, disc), end - rays.vec(Rays::second, disc)) > 0;
      };
      return outside(Rays::first) && outside(Rays::second);
    };
    return lies_on(rays.vec(Rays::normal, other), segment) && is_clear(segment, other) &&
           is_clear(other, segment);
  }
};

}  // namespace calotype::lines
