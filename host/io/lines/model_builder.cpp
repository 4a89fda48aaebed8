#include "host/io/lines/model_builder.hpp"

namespace calotype::io {
namespace {

bool is_rotation(const Rotation& rotation) {
  // Lets through a matrix that was printed with four decimals.
  constexpr double tolerance = 1e-3;
  const Vector3 x = row_of(rotation, 0);
  const Vector3 y = row_of(rotation, 1);
  return std::abs(norm(x) - 1) < tolerance && std::abs(norm(y) - 1) < tolerance &&
         std::abs(dot(x, y)) < tolerance &&
         norm(moved(cross(x, y), row_of(rotation, 2), -1)) < tolerance;
}

}  // namespace

Rotation rotation_of(const std::array<double, 4>& quaternion, const Place& place) {
  const auto [w, x, y, z] = quaternion;
  const double s = 2 / (w * w + x * x + y * y + z * z);
  if (!std::isnormal(s)) place.refuse("the quaternion is no rotation");
  return {1 - s * (y * y + z * z), s * (x * y - w * z),     s * (x * z + w * y),
          s * (x * y + w * z),     1 - s * (x * x + z * z), s * (y * z - w * x),
          s * (x * z - w * y),     s * (y * z + w * x),     1 - s * (x * x + y * y)};
}

Vector3 centre_of(const Rotation& rotation, const Vector3& translation) {
  Vector3 centre{};
  for (std::size_t row = 0; row < 3; ++row) {
    centre = moved(centre, row_of(rotation, row), -translation[row]);
  }
  return centre;
}

void ModelBuilder::add_camera(std::uint32_t id, Camera camera, const Place& place) {
  try {
    require_valid(camera);
  } catch (const Error& error) {
    place.refuse("camera {}: {}", id, error.what());
  }
  if (!cameras_.emplace(id, model_.cameras.size()).second) {
    place.refuse("camera {} is listed twice", id);
  }
  model_.cameras.push_back(std::move(camera));
}

void ModelBuilder::add_image(PosedImage image, std::uint32_t camera_id, const Place& place) {
  const auto camera = cameras_.find(camera_id);
  if (camera == cameras_.end()) {
    place.refuse("image {} has camera {}, which the model lacks", image.id, camera_id);
  }
  if (!is_rotation(image.rotation)) place.refuse("image {}'s matrix is no rotation", image.id);
  if (!std::isfinite(norm(image.centre))) place.refuse("image {} is too far away", image.id);
  if (image.name.empty()) place.refuse("image {} has no name", image.id);
  claim(image.id, static_cast<int>(model_.images.size()), place);
  if (!names_.insert(image.name).second) {
    place.refuse("two images are named {}", printable(image.name));
  }
  image.camera = camera->second;
  model_.images.push_back(std::move(image));
}

void ModelBuilder::claim(std::uint32_t id, int index, const Place& place) {
  if (!images_.emplace(id, index).second) place.refuse("image {} is listed twice", id);
}

int ModelBuilder::image_index(std::uint32_t id, const Place& place) const {
  const auto found = images_.find(id);
  if (found == images_.end())
    place.refuse("a point is seen in image {}, which the model lacks", id);
  return found->second;
}

void ModelBuilder::add_point(ScenePoint point) {
  std::ranges::sort(point.images);
  point.images.erase(std::ranges::unique(point.images).begin(), point.images.end());
  model_.points.push_back(std::move(point));
}

void ModelBuilder::add_point(const Vector3& position, std::span<const Observation> observations) {
  ScenePoint point{.position = position, .error = mean_error(position, observations)};
  point.images.reserve(observations.size());
  for (const Observation& observation : observations) point.images.push_back(observation.image);
  add_point(std::move(point));
}

double ModelBuilder::mean_error(const Vector3& position,
                                std::span<const Observation> observations) const {
  double sum = 0;
  int count = 0;
  for (const auto& [image, seen] : observations) {
    const auto pixel = project(camera_of(image), in_camera(model_.images[image], position));
    if (!pixel) continue;
    sum += std::hypot((*pixel)[0] - seen[0], (*pixel)[1] - seen[1]);
    ++count;
  }
  return count > 0 && std::isfinite(sum) ? sum / count : -1;
}

}  // namespace calotype::io
