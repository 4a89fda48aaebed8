// Cameras and poses from structure from motion, in COLMAP's conventions: a camera looks along +z
// with x right and y down, and the centre of the first pixel is (0.5, 0.5).
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace calotype {

using Vector2 = std::array<double, 2>;
using Vector3 = std::array<double, 3>;

struct Camera {
  /// COLMAP's models, numbers and parameters. `nvm` is VisualSfM's f, cx, cy, d, where a measured
  /// point m, in units of f, has the ideal place m (1 + d |m|^2).
  enum class Model {
    simple_pinhole,
    pinhole,
    simple_radial,
    radial,
    opencv,
    opencv_fisheye,
    full_opencv,
    fov,
    simple_radial_fisheye,
    radial_fisheye,
    thin_prism_fisheye,
    rad_tan_thin_prism_fisheye,
    simple_division,
    division,
    simple_fisheye,
    fisheye,
    eucm,
    equirectangular,
    nvm,
  };
  static constexpr int colmap_models = 18;

  Model model = Model::simple_pinhole;
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::vector<double> parameters = {};
};

/// COLMAP's name, such as "SIMPLE_RADIAL".
std::string_view name_of(Camera::Model model);
int parameter_count(Camera::Model model);
/// Whether it may see too much for one pinhole image: the fisheyes, EUCM and the panorama.
bool is_wide(Camera::Model model);

/// Throws Error::Kind::invalid_input, with the cause, unless its size and parameters make a camera.
void require_valid(const Camera& camera);
/// The pixel of a point in the camera's coordinates. Nothing if it is behind the lens.
std::optional<Vector2> project(const Camera& camera, const Vector3& point);
/// The unit ray of a pixel. Nothing if the model gives that pixel none.
std::optional<Vector3> unproject(const Camera& camera, const Vector2& pixel);
/// For the same photographs at another size. Throws unless the aspect agrees to a pixel.
Camera resized(const Camera& camera, std::int64_t width, std::int64_t height);
/// The pinhole camera of the same focal length and centre; a wide camera stays as it is.
Camera undistorted(const Camera& camera);

struct PosedImage {
  /// What results call it: COLMAP's id, or its index in an NVM or Bundler file.
  std::uint32_t id = 0;
  std::string name = {};
  /// An index into SfmModel::cameras.
  int camera = 0;
  /// Row by row. A world point X has the camera coordinates R (X - centre).
  std::array<double, 9> rotation{1, 0, 0, 0, 1, 0, 0, 0, 1};
  Vector3 centre{};
};

struct ScenePoint {
  Vector3 position{};
  /// Its mean reprojection error in pixels; negative if that is not known.
  double error = -1;
  /// Indices into SfmModel::images.
  std::vector<int> images = {};
};

/// The points help to choose which images to match. There need be none.
struct SfmModel {
  std::vector<Camera> cameras;
  std::vector<PosedImage> images;
  std::vector<ScenePoint> points;
};

}  // namespace calotype
