// A model's images in an order and a frame of our own, so that neither ids, scale nor origin
// matter.
#pragma once

#include "calotype/lines.hpp"

#include "host/lines/lens.hpp"
#include "runtime/engine.hpp"

namespace calotype::lines {

struct ViewPose {
  /// An index into the model's images.
  int image;
  /// At the size of the photograph.
  Camera camera;
  std::array<Vec3, 3> axes;
  Vec3 centre;
  /// No pixel's ray is further from the optical axis.
  double half_view;
  /// The median distance of its points, or 0.
  double depth = 0;
  bool has_segments = false;

  Vec3 to_world(Vec3 ray) const { return axes[0] * ray.x + axes[1] * ray.y + axes[2] * ray.z; }
  Vec3 to_camera(Vec3 ray) const {
    return {dot(axes[0], ray), dot(axes[1], ray), dot(axes[2], ray)};
  }
};

/// The origin is the median centre, and the unit the median distance to the nearest other centre.
struct Views {
  /// Throws, with the cause, unless the model and the segments fit together.
  Views(const SfmModel& model, std::span<const Segments> segments, Report& report);

  Vec3 from_model(const Vector3& point) const {
    return (Vec3{point[0], point[1], point[2]} - origin) * (1 / unit);
  }
  Vector3 to_model(Vec3 point) const {
    const Vec3 moved = origin + point * unit;
    return {moved.x, moved.y, moved.z};
  }

  std::vector<ViewPose> poses;
  std::vector<int> view_of_image;
  Vec3 origin{};
  double unit = 1;
  /// The median of the views' depths, or 0 while that is not known.
  double depth = 0;
};

/// What fitting needs of a segment, within one cache line.
struct alignas(32) SegmentRecord {
  std::array<Vec<float>, 2> rays;
  float pixel;  ///< As in Rays.
  float pixels_long;
};

/// All segments, on the host and on the device.
class SegmentRays {
 public:
  SegmentRays(Engine& engine, const Views& views, std::span<const Segments> segments,
              const LineOptions& options);

  const Rays& host() const { return host_; }
  const Rays& device() const { return device_; }
  const SegmentRecord* records() const { return static_cast<SegmentRecord*>(records_.data()); }
  const std::vector<ViewFrame>& frames() const { return frames_; }
  /// With the rows that pad each view.
  int size() const { return size_; }
  std::int64_t usable() const { return usable_; }

 private:
  std::vector<ViewFrame> frames_;
  std::vector<std::int32_t> view_of_group_;
  std::vector<Array> memory_;
  Array records_;
  Rays host_{};
  Rays device_{};
  int size_ = 0;
  std::int64_t usable_ = 0;
};

/// x1, y1, x2 and y2 of a row of any type.
std::array<double, 4> ends_of(const Segments& segments, int row);

}  // namespace calotype::lines
