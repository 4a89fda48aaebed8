// The little vector algebra that model files and pictures need.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "calotype/sfm_model.hpp"

namespace calotype::io {

using Rotation = std::array<double, 9>;

inline double dot(const Vector3& a, const Vector3& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
inline Vector3 cross(const Vector3& a, const Vector3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}
inline Vector3 scaled(const Vector3& a, double by) { return {a[0] * by, a[1] * by, a[2] * by}; }
/// a + by * b
inline Vector3 moved(const Vector3& a, const Vector3& b, double by) {
  return {a[0] + by * b[0], a[1] + by * b[1], a[2] + by * b[2]};
}
inline double norm(const Vector3& a) { return std::sqrt(dot(a, a)); }
inline Vector3 unit(const Vector3& a) { return scaled(a, 1 / norm(a)); }
/// Some unit vector at right angles to a unit vector.
inline Vector3 normal_to(const Vector3& a) {
  return unit(cross(a, std::abs(a[0]) < 0.6 ? Vector3{1, 0, 0} : Vector3{0, 1, 0}));
}

inline Vector3 row_of(const Rotation& rotation, std::size_t row) {
  return {rotation[3 * row], rotation[3 * row + 1], rotation[3 * row + 2]};
}
inline Vector3 rotated(const Rotation& rotation, const Vector3& a) {
  return {dot(row_of(rotation, 0), a), dot(row_of(rotation, 1), a), dot(row_of(rotation, 2), a)};
}
inline Vector3 in_camera(const PosedImage& image, const Vector3& point) {
  return rotated(image.rotation, moved(point, image.centre, -1));
}

}  // namespace calotype::io
