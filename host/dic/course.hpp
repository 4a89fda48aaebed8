#pragma once

#include <optional>

#include "cuda/dic/motion_model.hpp"
#include "host/dic/sector_fitter.hpp"

namespace calotype::dic {

inline bool is_lagrangian(const TrackOptions& options) {
  return options.description != TrackOptions::Description::eulerian;
}
inline bool has_fixed_reference(const TrackOptions& options) {
  return options.reference == TrackOptions::Reference::first;
}

/// The nearest motion that the model allows.
Motion within_model(const MotionModel& model, const Motion& motion);

/// One tracked sector through its series.
class Course {
 public:
  /// The options must outlive it.
  Course(const TrackOptions& options, Sector pixels);

  const Sector& first_pixels() const { return pixels_; }
  /// In a reference of that size. None if it is lost.
  Sector pixels_now(int width, int height) const;
  Point2 centre() const;
  /// A Lagrangian sector that has missed a step cannot be placed again.
  bool is_lost() const { return lost_; }

  /// For the next frame. Until it has moved, that is the `given` motion about `middle`.
  std::optional<Motion> guess(const Motion& given, Point2 middle) const;
  /// Whether the fit is worse than its fits used to be, or has nothing to vouch for it.
  bool is_suspect(const SectorFit& fit) const;
  SectorMotion describe(const std::optional<Motion>& guess, const SectorFit& fit,
                        std::int64_t pixels) const;
  /// `angle` is the described one. A frame that no sector `matched` becomes no reference.
  void advance(const SectorFit& fit, double angle, bool matched);

  /// Before and after the motion of the last frame.
  SectorPoints points() const;

 private:
  MotionModel model() const { return {options_->model}; }

  const TrackOptions* options_;
  Sector pixels_;
  Point2 first_centre_;
  /// From the first image to where its pixels are now; real positions, never rounded.
  Motion placement_ = Motion::identity();
  /// Up to the reference.
  double angle_ = 0;
  /// The last two valid motions, and the correlation of the last.
  std::optional<Motion> last_;
  Motion before_last_ = Motion::identity();
  double last_angle_ = 0;
  double last_zncc_ = 0.995;
  /// Of the angle from frame to frame, and the frames since the last valid one.
  double turn_rate_ = 0;
  int frames_since_ = 1;
  bool lost_ = false;

  /// For `points`: the placement at the last frame's reference, and the motion from there.
  Motion shown_placement_ = Motion::identity();
  std::optional<Motion> shown_motion_ = Motion::identity();
};

}  // namespace calotype::dic
