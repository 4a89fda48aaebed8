// The camera models against their formulas, written out one by one.
#include <numbers>

#include "calotype/sfm_model.hpp"

#include "tests/support/errors.hpp"

namespace calotype::test {
namespace {

using Model = Camera::Model;

Camera camera_of(Model model) {
  const std::vector<double> extras{0.11,   -0.02, 0.003, -0.002, 0.004, 0.001,
                                   -0.003, 0.002, 0.001, -0.001, 0.002, 0.0005};
  const bool one_focal = name_of(model).starts_with("SIMPLE") ||
                         name_of(model).starts_with("RADIAL") || model == Model::nvm;
  std::vector<double> parameters =
      one_focal ? std::vector{500.0, 410.0, 290.0} : std::vector{500.0, 520.0, 410.0, 290.0};
  if (model == Model::equirectangular) parameters = {800, 600};
  parameters.insert(parameters.end(), extras.begin(),
                    extras.begin() + parameter_count(model) - std::ssize(parameters));
  if (model == Model::eucm) parameters = {500, 520, 410, 290, 0.6, 1.1};
  return {model, 800, 600, parameters};
}

TEST(CameraModels, ProjectAsTheirFormulasSay) {
  constexpr Vector3 point{0.6, -0.4, 1.25};
  const auto expect = [&](Model model, double x, double y) {
    const Camera camera = camera_of(model);
    const Vector2 pixel = *project(camera, point);
    EXPECT_NEAR(pixel[0], 500 * x + 410, 1e-6) << name_of(model);
    EXPECT_NEAR(pixel[1], (camera.parameters[1] == 520 ? 520 : 500) * y + 290, 1e-6)
        << name_of(model);
  };
  const auto tangential = [](double x, double y, double p1, double p2) {
    return Vector2{2 * p1 * x * y + p2 * (3 * x * x + y * y),
                   2 * p2 * x * y + p1 * (x * x + 3 * y * y)};
  };
  double x = point[0] / point[2];
  double y = point[1] / point[2];
  double s = x * x + y * y;
  const auto scaled = [&](Model model, double factor, Vector2 more = {}) {
    expect(model, x * factor + more[0], y * factor + more[1]);
  };
  scaled(Model::pinhole, 1);
  scaled(Model::simple_radial, 1 + 0.11 * s);
  scaled(Model::opencv, 1 + 0.11 * s - 0.02 * s * s, tangential(x, y, 0.003, -0.002));
  scaled(Model::full_opencv,
         (1 + 0.11 * s - 0.02 * s * s + 0.004 * s * s * s) /
             (1 + 0.001 * s - 0.003 * s * s + 0.002 * s * s * s),
         tangential(x, y, 0.003, -0.002));
  scaled(Model::fov, std::atan(2 * std::sqrt(s) * std::tan(0.055)) / (std::sqrt(s) * 0.11));
  scaled(Model::division, 2 / (1 + std::sqrt(1 - 0.44 * s)));
  scaled(Model::eucm, 1 / (0.6 * std::sqrt(1.1 * s + 1) + 0.4));

  const double fish = std::atan(std::sqrt(s)) / std::sqrt(s);
  x *= fish;
  y *= fish;
  s = x * x + y * y;
  scaled(Model::fisheye, 1);
  scaled(Model::opencv_fisheye, 1 + s * (0.11 + s * (-0.02 + s * (0.003 - 0.002 * s))));
  const Vector2 prism = tangential(x, y, 0.003, -0.002);
  scaled(Model::thin_prism_fisheye, 1 + s * (0.11 + s * (-0.02 + s * (0.004 + 0.001 * s))),
         {prism[0] - 0.003 * s, prism[1] + 0.002 * s});
  const double radial =
      1 + s * (0.11 + s * (-0.02 + s * (0.003 + s * (-0.002 + s * (0.004 + 0.001 * s)))));
  const Vector2 late = tangential(x * radial, y * radial, 0.002, -0.003);
  s *= radial * radial;
  scaled(Model::rad_tan_thin_prism_fisheye, radial,
         {late[0] + 0.001 * s - 0.001 * s * s, late[1] + 0.002 * s + 0.0005 * s * s});

  const Vector2 behind = *project(camera_of(Model::equirectangular), {1, std::numbers::sqrt2, -1});
  EXPECT_NEAR(behind[0], 700, 1e-9);
  EXPECT_NEAR(behind[1], 450, 1e-9);
  const Vector3 ray = *unproject(camera_of(Model::nvm), {660, 290});
  EXPECT_NEAR(ray[0] / ray[2], 0.5 * (1 + 0.11 * 0.25), 1e-12);
}

TEST(CameraModels, UnprojectUndoesProjectAtAnySize) {
  for (int index = 0; index <= Camera::colmap_models; ++index) {
    const Camera camera = camera_of(static_cast<Model>(index));
    for (const Vector2 pixel : {Vector2{0.5, 0.5}, {410, 290}, {799, 123.25}}) {
      const Vector2 back =
          project(resized(camera, 400, 300), unproject(camera, pixel).value()).value();
      EXPECT_LT(std::hypot(2 * back[0] - pixel[0], 2 * back[1] - pixel[1]), 1e-4)
          << name_of(camera.model);
    }
  }
  EXPECT_FALSE(project(camera_of(Model::pinhole), {0, 0, -1}));
  EXPECT_THAT([] { resized(camera_of(Model::pinhole), 400, 400); },
              fails_with(Error::Kind::invalid_input, "shape"));
}

}  // namespace
}  // namespace calotype::test
