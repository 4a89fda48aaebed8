#include "host/lines/lens.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

#include "calotype/array.hpp"

#include "runtime/fail.hpp"

namespace calotype {
namespace {

using Model = Camera::Model;
constexpr double pi = std::numbers::pi;

struct ModelFacts {
  std::string_view name;
  int focals;
  /// What each parameter after the centre is: radial, divisor, tangential, prism or shape.
  std::string_view roles;
  bool wide;
};

constexpr std::array<ModelFacts, Camera::colmap_models + 1> all_facts{{
    {"SIMPLE_PINHOLE", 1, "", false},
    {"PINHOLE", 2, "", false},
    {"SIMPLE_RADIAL", 1, "r", false},
    {"RADIAL", 1, "rr", false},
    {"OPENCV", 2, "rrtt", false},
    {"OPENCV_FISHEYE", 2, "rrrr", true},
    {"FULL_OPENCV", 2, "rrttrddd", false},
    {"FOV", 2, "s", false},
    {"SIMPLE_RADIAL_FISHEYE", 1, "r", true},
    {"RADIAL_FISHEYE", 1, "rr", true},
    {"THIN_PRISM_FISHEYE", 2, "rrttrrpp", true},
    {"RAD_TAN_THIN_PRISM_FISHEYE", 2, "rrrrrrttpppp", true},
    {"SIMPLE_DIVISION", 1, "s", false},
    {"DIVISION", 2, "s", false},
    {"SIMPLE_FISHEYE", 1, "", true},
    {"FISHEYE", 2, "", true},
    {"EUCM", 2, "ss", true},
    {"EQUIRECTANGULAR", 0, "", true},
    {"NVM", 1, "r", false},
}};

const ModelFacts& facts_of(Model model) {
  const auto index = static_cast<std::size_t>(model);
  if (index >= all_facts.size())
    fail(Error::Kind::invalid_input, "there is no camera model {}", static_cast<int>(model));
  return all_facts[index];
}

Vector2 scaled(Vector2 point, double factor) { return {point[0] * factor, point[1] * factor}; }

template <std::size_t N>
double series(const std::array<double, N>& terms, double square) {
  double sum = 1;
  double power = 1;
  for (const double term : terms) sum += term * (power *= square);
  return sum;
}

}  // namespace

namespace lines {

Lens::Lens(const Camera& camera) : model_(camera.model), wide_(is_wide(model_)) {
  require_valid(camera);
  const ModelFacts& facts = facts_of(model_);
  const double* next = camera.parameters.data();
  if (model_ == Model::equirectangular) {
    focal_ = {next[0] / (2 * pi), next[1] / pi};
    centre_ = {next[0] / 2, next[1] / 2};
    return;
  }
  focal_ = {next[0], next[facts.focals - 1]};
  centre_ = {next[facts.focals], next[facts.focals + 1]};
  next += facts.focals + 2;
  constexpr std::string_view roles = "rdtps";
  std::array targets{radial_.data(), divisor_.data(), tangential_.data(), prism_.data(),
                     shape_.data()};
  for (const char role : facts.roles) {
    bends_ = bends_ || *next != 0;
    *targets[roles.find(role)]++ = *next++;
  }
  if (model_ == Model::thin_prism_fisheye) prism_ = {prism_[0], 0, prism_[1], 0};
  if (model_ == Model::rad_tan_thin_prism_fisheye) std::swap(tangential_[0], tangential_[1]);
}

std::optional<Vector2> Lens::project(Vec3 point) const {
  std::optional<Vector2> place = to_plane(point);
  if (place && bends_) place = model_ == Model::nvm ? undistort(*place) : distort(*place);
  if (!place || !std::isfinite((*place)[0] + (*place)[1])) return {};
  return Vector2{focal_[0] * (*place)[0] + centre_[0], focal_[1] * (*place)[1] + centre_[1]};
}

std::optional<Vec3> Lens::unproject(Vector2 pixel) const {
  std::optional place =
      Vector2{(pixel[0] - centre_[0]) / focal_[0], (pixel[1] - centre_[1]) / focal_[1]};
  if (bends_) place = model_ == Model::nvm ? distort(*place) : undistort(*place);
  const std::optional<Vec3> ray = place ? from_plane(*place) : std::nullopt;
  if (!ray || !std::isfinite(dot(*ray, *ray))) return {};
  return unit(*ray);
}

double Lens::pixel_across(Vec3 ray, Vec3 normal) const {
  if (wide_) return pixel();
  return ray.z * norm(Vec3{normal.x / focal_[0], normal.y / focal_[1], 0});
}

Vector2 Lens::distort(Vector2 point) const {
  double square = point[0] * point[0] + point[1] * point[1];
  const double divisor = model_ == Model::full_opencv ? series(divisor_, square) : 1;
  const Vector2 bent = scaled(point, series(radial_, square) / divisor);
  if (model_ == Model::rad_tan_thin_prism_fisheye) {
    point = bent;
    square = point[0] * point[0] + point[1] * point[1];
  }
  const auto [x, y] = point;
  const auto [p1, p2] = tangential_;
  return {bent[0] + 2 * p1 * x * y + p2 * (square + 2 * x * x) +
              (prism_[0] + prism_[1] * square) * square,
          bent[1] + 2 * p2 * x * y + p1 * (square + 2 * y * y) +
              (prism_[2] + prism_[3] * square) * square};
}

std::optional<Vector2> Lens::undistort(Vector2 point) const {
  constexpr double nudge = 1e-7;
  Vector2 place = point;
  double before = HUGE_VAL;
  for (int step = 0; step < 50; ++step) {
    const Vector2 here = distort(place);
    const Vector2 miss{here[0] - point[0], here[1] - point[1]};
    const double size = std::abs(miss[0]) + std::abs(miss[1]);
    if (size < 1e-8) return Vector2{place[0] - miss[0], place[1] - miss[1]};
    // A mild lens is nearly the identity, which serves as its derivative.
    if (size < 0.01 && size < 0.1 * std::exchange(before, size)) {
      place = {place[0] - miss[0], place[1] - miss[1]};
      continue;
    }
    before = 0;
    const Vector2 right = distort({place[0] + nudge, place[1]});
    const Vector2 below = distort({place[0], place[1] + nudge});
    const double xx = right[0] - here[0];
    const double xy = below[0] - here[0];
    const double yx = right[1] - here[1];
    const double yy = below[1] - here[1];
    const double area = xx * yy - xy * yx;
    // Beyond here the polynomial folds back on itself.
    if (!(area > 0)) return {};
    place[0] -= nudge * (yy * miss[0] - xy * miss[1]) / area;
    place[1] -= nudge * (xx * miss[1] - yx * miss[0]) / area;
  }
  return {};
}

std::optional<Vector2> Lens::to_plane(Vec3 point) const {
  const Vector2 across{point.x, point.y};
  const double radius = std::sqrt(point.x * point.x + point.y * point.y);
  if (model_ == Model::equirectangular) {
    return Vector2{std::atan2(point.x, point.z), std::atan2(point.y, std::hypot(point.x, point.z))};
  }
  if (model_ == Model::eucm) {
    const auto [alpha, beta] = shape_;
    const double depth =
        alpha * std::sqrt(beta * radius * radius + point.z * point.z) + (1 - alpha) * point.z;
    return depth > 0 ? std::optional(scaled(across, 1 / depth)) : std::nullopt;
  }
  if (wide_ && radius > 0) return scaled(across, std::atan2(radius, point.z) / radius);
  if (!(point.z > 0)) return {};
  const double tangent = radius / point.z;
  double factor = 1;
  if (model_ == Model::fov && shape_[0] != 0 && radius > 0) {
    factor = std::atan(2 * tangent * std::tan(shape_[0] / 2)) / (tangent * shape_[0]);
  } else if (model_ == Model::simple_division || model_ == Model::division) {
    factor = 2 / (1 + std::sqrt(1 - 4 * shape_[0] * tangent * tangent));
  }
  return scaled(across, factor / point.z);
}

std::optional<Vec3> Lens::from_plane(Vector2 point) const {
  const auto [x, y] = point;
  const double square = x * x + y * y;
  double depth = 1;
  if (model_ == Model::equirectangular) {
    return Vec3{std::cos(y) * std::sin(x), std::sin(y), std::cos(y) * std::cos(x)};
  }
  if (model_ == Model::eucm) {
    const auto [alpha, beta] = shape_;
    depth = (1 - beta * alpha * alpha * square) /
            (alpha * std::sqrt(1 - (2 * alpha - 1) * beta * square) + 1 - alpha);
  } else if (wide_ && square > 0) {
    if (square >= pi * pi) return {};
    depth = std::sqrt(square) / std::tan(std::sqrt(square));
  } else if (model_ == Model::fov && shape_[0] != 0 && square > 0) {
    depth =
        std::sqrt(square) * 2 * std::tan(shape_[0] / 2) / std::tan(std::sqrt(square) * shape_[0]);
  } else if (model_ == Model::simple_division || model_ == Model::division) {
    depth = 1 + shape_[0] * square;
  }
  if (!wide_ && !(depth > 0)) return {};
  return Vec3{x, y, depth};
}

}  // namespace lines

std::string_view name_of(Model model) { return facts_of(model).name; }

int parameter_count(Model model) {
  return facts_of(model).focals + 2 + static_cast<int>(facts_of(model).roles.size());
}

bool is_wide(Model model) { return facts_of(model).wide; }

void require_valid(const Camera& camera) {
  const std::vector<double>& parameters = camera.parameters;
  if (std::ssize(parameters) != parameter_count(camera.model)) {
    fail(Error::Kind::invalid_input, "a {} camera has {} parameters, not {}", name_of(camera.model),
         parameter_count(camera.model), parameters.size());
  }
  if (std::min(camera.width, camera.height) < 1 ||
      std::max(camera.width, camera.height) > max_image_side) {
    fail(Error::Kind::invalid_input,
         "a camera is {} x {} pixels, but a side must have from 1 to {}", camera.width,
         camera.height, max_image_side);
  }
  if (!std::ranges::all_of(parameters, [](double value) { return std::isfinite(value); })) {
    fail(Error::Kind::invalid_input, "a camera's parameter is not a finite number");
  }
  if (const bool positive =
          parameters[0] > 0 && parameters[facts_of(camera.model).focals == 1 ? 0 : 1] > 0;
      !positive) {
    fail(Error::Kind::invalid_input, "a camera's focal length must be positive");
  }
}

std::optional<Vector2> project(const Camera& camera, const Vector3& point) {
  return lines::Lens(camera).project({point[0], point[1], point[2]});
}

std::optional<Vector3> unproject(const Camera& camera, const Vector2& pixel) {
  const auto ray = lines::Lens(camera).unproject(pixel);
  return ray ? std::optional(Vector3{ray->x, ray->y, ray->z}) : std::nullopt;
}

Camera resized(const Camera& camera, std::int64_t width, std::int64_t height) {
  require_valid(camera);
  if (width == camera.width && height == camera.height) return camera;
  const Vector2 factors{static_cast<double>(width) / camera.width,
                        static_cast<double>(height) / camera.height};
  if (std::abs(factors[0] - factors[1]) * std::min(camera.width, camera.height) >
      std::max(1.0, factors[0])) {
    fail(Error::Kind::invalid_input,
         "the image is {} x {} pixels, which is not the shape of its camera's {} x {}", width,
         height, camera.width, camera.height);
  }
  Camera result{camera.model, width, height, camera.parameters};
  const int focals = facts_of(camera.model).focals;
  for (int k = 0; k < focals; ++k)
    result.parameters[k] *= focals == 1 ? (factors[0] + factors[1]) / 2 : factors[k];
  for (int k = 0; k < 2; ++k) result.parameters[focals + k] *= factors[k];
  return result;
}

Camera undistorted(const Camera& camera) {
  require_valid(camera);
  if (is_wide(camera.model)) return camera;
  const int focals = facts_of(camera.model).focals;
  return {focals == 1 ? Model::simple_pinhole : Model::pinhole,
          camera.width,
          camera.height,
          {camera.parameters.begin(), camera.parameters.begin() + focals + 2}};
}

}  // namespace calotype
