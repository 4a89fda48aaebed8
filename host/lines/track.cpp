#include "host/lines/track.hpp"

#include <algorithm>

#include "cuda/common/ldl.hpp"

namespace calotype::lines {

int TrackFitter::count_views(std::span<const int> members) const {
  int count = 0;
  for (int last = -1; const int segment : members)
    count += int{std::exchange(last, rays_.view_of(segment)) != rays_.view_of(segment)};
  return count;
}

Vector2 TrackFitter::misses(const Track& track, int segment) const {
  const Vec3 normal = cross(track.point - centre_of(segment), track.direction);
  const double scale = 1 / (norm(normal) * records_[segment].pixel);
  return {std::abs(dot(normal, ray(0, segment))) * scale,
          std::abs(dot(normal, ray(1, segment))) * scale};
}

std::optional<Vector2> TrackFitter::stretch(const Track& track, int segment) const {
  const Vec3 offset = centre_of(segment) - track.point;
  Vector2 places{};
  for (int end = 0; end < 2; ++end) {
    const Vec3 towards = ray(end, segment);
    const double cosine = dot(towards, track.direction);
    places[end] =
        (dot(offset, track.direction) - cosine * dot(offset, towards)) / (1 - cosine * cosine);
    if (const bool ahead = cosine * cosine < 0.995 && places[end] * cosine > dot(offset, towards);
        !ahead)
      return {};
  }
  return Vector2{std::min(places[0], places[1]), std::max(places[0], places[1])};
}

void TrackFitter::start(Track& track, std::span<const Estimate> estimates) const {
  const auto place = [&](int end, int segment) {
    return centre_of(segment) + ray(end, segment) * estimates[segment].depths[end];
  };
  track.point = {};
  for (const int segment : track.members) {
    track.point =
        track.point + (place(0, segment) + place(1, segment)) * (0.5 / track.members.size());
  }
  // Power iteration, from one member's own direction.
  track.direction = place(1, track.members[0]) - place(0, track.members[0]);
  for (int round = 0; round < 3; ++round) {
    Vec3 sum{};
    for (const int segment : track.members) {
      for (int end = 0; end < 2; ++end) {
        const Vec3 offset = place(end, segment) - track.point;
        sum = sum + offset * dot(offset, track.direction);
      }
    }
    track.direction = unit(sum);
  }
}

void TrackFitter::refine(Track& track, double scale) const {
  // Beyond some tens of pixels a segment is no surer for being longer: poses and optics set its
  // error.
  constexpr double half_weight_length = 40;
  track.point = track.point + track.direction * ((track.first + track.last) / 2);
  const double reach = std::max((track.last - track.first) / 2, 1e-9);
  const double discount = 1 / (2 * scale * scale);
  for (int round = 0; round < 12; ++round) {
    const Vec3 across = unit(
        cross(track.direction, std::abs(track.direction.x) < 0.7 ? Vec3{1, 0, 0} : Vec3{0, 1, 0}));
    const std::array<Vec3, 2> sideways{across, cross(track.direction, across)};
    // The unknowns move the middle, and then the ends against it, along those two.
    const std::array swings{sideways[0] * (1 / reach), sideways[1] * (1 / reach)};
    double matrix[4][4] = {};
    double step[4] = {};
    double sharpness = 0;
    for (const int segment : track.members) {
      const Vec3 offset = track.point - centre_of(segment);
      const Vec3 normal = cross(offset, track.direction);
      const double inverse = 1 / norm(normal);
      const double pixels = inverse / records_[segment].pixel;
      const std::array rays{ray(0, segment), ray(1, segment)};
      const std::array misses{dot(normal, rays[0]) * pixels, dot(normal, rays[1]) * pixels};
      const double length = pixels_long(segment);
      const double weight =
          length / ((length + half_weight_length) *
                    (1 + (misses[0] * misses[0] + misses[1] * misses[1]) * discount));
      sharpness += weight * pixels * pixels;
      const std::array turns{cross(offset, swings[0]), cross(offset, swings[1])};
      for (int end = 0; end < 2; ++end) {
        const Vec3 lever =
            (rays[end] - normal * (dot(normal, rays[end]) * inverse * inverse)) * pixels;
        const double slopes[] = {-dot(lever, sideways[1]), dot(lever, sideways[0]),
                                 dot(lever, turns[0]), dot(lever, turns[1])};
        CALOTYPE_FOR(row, 0, 4) {
          step[row] -= weight * slopes[row] * misses[end];
          CALOTYPE_FOR(column, 0, row + 1)
          matrix[row][column] += weight * slopes[row] * slopes[column];
        }
      }
    }
    sharpness /= static_cast<double>(track.members.size());
    const Ldl<double, 4> factors([&](int row, int column) {
      return matrix[row][column] + (row == column ? 1e-5 * sharpness : 0);
    });
    factors.solve(step);
    double variance = 0;
    for (int k = 0; k < 2; ++k) {
      double probe[4] = {};
      probe[k] = 1;
      factors.solve(probe);
      variance += probe[k];
    }
    track.dilution = std::sqrt(variance * sharpness);
    track.point = track.point + sideways[0] * step[0] + sideways[1] * step[1];
    track.direction = unit(track.direction * reach + sideways[0] * step[2] + sideways[1] * step[3]);
    const double moved =
        step[0] * step[0] + step[1] * step[1] + step[2] * step[2] + step[3] * step[3];
    if (!(moved * sharpness > 1e-3 * scale * scale)) break;
  }
  track.first = -reach;
  track.last = reach;
}

bool TrackFitter::prune(Track& track, double limit) const {
  track.first = HUGE_VAL;
  track.last = -HUGE_VAL;
  return 0 < std::erase_if(track.members, [&](int segment) {
           const Vector2 off = misses(track, segment);
           const std::optional<Vector2> shown = stretch(track, segment);
           if (const bool fits = off[0] <= limit && off[1] <= limit && shown; !fits) return true;
           track.first = std::min(track.first, (*shown)[0]);
           track.last = std::max(track.last, (*shown)[1]);
           return false;
         });
}

}  // namespace calotype::lines
