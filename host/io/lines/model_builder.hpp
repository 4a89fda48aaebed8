// What the readers of all model formats share: checks, poses and reprojection errors.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>

#include "calotype/sfm_model.hpp"

#include "host/io/lines/cursors.hpp"
#include "host/io/lines/vectors.hpp"

namespace calotype::io {

/// From w, x, y, z of any length.
Rotation rotation_of(const std::array<double, 4>& quaternion, const Place& place);
Vector3 centre_of(const Rotation& rotation, const Vector3& translation);

struct Observation {
  int image;  ///< An index into SfmModel::images.
  Vector2 pixel;
};

/// Turns a file's ids into indices. Faults are refused at `place`.
class ModelBuilder {
 public:
  static constexpr int left_out = -1;

  void add_camera(std::uint32_t id, Camera camera, const Place& place);
  /// Fills in `image.camera`.
  void add_image(PosedImage image, std::uint32_t camera_id, const Place& place);
  /// An image that points may refer to, but that has no place in the model.
  void leave_out(std::uint32_t id, const Place& place) { claim(id, left_out, place); }
  /// An index, or `left_out`.
  int image_index(std::uint32_t id, const Place& place) const;
  const Camera& camera_of(int image) const { return model_.cameras[model_.images[image].camera]; }

  void add_point(ScenePoint point);
  /// The same for a file that states no error.
  void add_point(const Vector3& position, std::span<const Observation> observations);
  /// In pixels. Negative if no image can see the point.
  double mean_error(const Vector3& position, std::span<const Observation> observations) const;

  SfmModel take() { return std::move(model_); }

 private:
  void claim(std::uint32_t id, int index, const Place& place);

  SfmModel model_;
  std::map<std::uint32_t, int> cameras_;
  std::map<std::uint32_t, int> images_;
  std::set<std::string> names_;
};

}  // namespace calotype::io
