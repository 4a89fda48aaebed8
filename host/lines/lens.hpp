#pragma once

#include "calotype/sfm_model.hpp"

#include "cuda/lines/rays.hpp"

namespace calotype::lines {

using Vec3 = Vec<double>;

/// A valid camera with its parameters sorted out, for many points.
class Lens {
 public:
  explicit Lens(const Camera& camera);

  std::optional<Vector2> project(Vec3 point) const;
  std::optional<Vec3> unproject(Vector2 pixel) const;

  /// Whether straight lines stay straight.
  bool is_pinhole() const { return !wide_ && !bends_; }
  /// The angle of a pixel at the middle of the image.
  double pixel() const { return 1 / std::min(focal_[0], focal_[1]); }
  /// The angle of a pixel of the undistorted image, at a unit ray and across a plane through it.
  double pixel_across(Vec3 ray, Vec3 normal) const;

 private:
  Vector2 distort(Vector2 point) const;
  /// Newton's inverse of `distort`.
  std::optional<Vector2> undistort(Vector2 point) const;
  std::optional<Vector2> to_plane(Vec3 point) const;
  std::optional<Vec3> from_plane(Vector2 point) const;

  Camera::Model model_;
  bool wide_;
  bool bends_ = false;
  Vector2 focal_{};
  Vector2 centre_{};
  std::array<double, 6> radial_{};
  std::array<double, 3> divisor_{};
  Vector2 tangential_{};
  std::array<double, 4> prism_{};
  /// Of the models that have a formula of their own.
  Vector2 shape_{};
};

}  // namespace calotype::lines
