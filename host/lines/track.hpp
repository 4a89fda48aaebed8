// A track is the segments that show one line, and that line.
#pragma once

#include <vector>

#include "host/lines/views.hpp"

namespace calotype::lines {

struct Track {
  /// Rising, so that those of a view stand together.
  std::vector<int> members;
  Vec3 point{};
  Vec3 direction{};
  /// Along the line from `point`: what the members show of it.
  double first = 0;
  double last = 0;
  /// How many times less sure its middle is than if one pixel's angle fixed them.
  double dilution = 0;
  /// Whether it has been looked for in other views since it last grew.
  bool searched = false;
};

/// The geometry of tracks, on the host.
class TrackFitter {
 public:
  TrackFitter(const Views& views, const SegmentRays& rays)
      : views_(views), rays_(rays.host()), records_(rays.records()) {}

  const Rays& rays() const { return rays_; }
  const Views& views() const { return views_; }

  int count_views(std::span<const int> members) const;
  double pixels_long(int segment) const { return records_[segment].pixels_long; }
  /// How far each end of a segment lies from the projected line, in pixels.
  Vector2 misses(const Track& track, int segment) const;
  /// Where along the line its ends' rays pass nearest, rising. Nothing if that is behind the
  /// camera, or the line runs along a ray.
  std::optional<Vector2> stretch(const Track& track, int segment) const;

  /// Through the centroid of the ends of the members' estimates, along their main axis.
  void start(Track& track, std::span<const Estimate> estimates) const;
  /// Gauss-Newton on the misses, weighted by length. Those beyond `scale` pixels count less.
  void refine(Track& track, double scale) const;
  /// Drops the members that miss by more than `limit` pixels, and notes what the rest show.
  /// Returns whether it dropped any.
  bool prune(Track& track, double limit) const;

 private:
  Vec3 centre_of(int segment) const { return views_.poses[rays_.view_of(segment)].centre; }
  Vec3 ray(int end, int segment) const { return records_[segment].rays[end].as<double>(); }

  const Views& views_;
  Rays rays_;
  const SegmentRecord* records_;
};

}  // namespace calotype::lines
