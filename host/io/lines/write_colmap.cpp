#include "host/io/lines/write_colmap.hpp"

#include "host/io/lines/exact_text.hpp"
#include "host/io/lines/vectors.hpp"

namespace calotype::io {
namespace {

/// w, x, y, z. Row i of this matrix is 4 q_i q; the one with the largest q_i is the most exact.
std::array<double, 4> quaternion_of(const Rotation& r) {
  const std::array<std::array<double, 4>, 4> products{
      {{1 + r[0] + r[4] + r[8], r[7] - r[5], r[2] - r[6], r[3] - r[1]},
       {r[7] - r[5], 1 + r[0] - r[4] - r[8], r[1] + r[3], r[2] + r[6]},
       {r[2] - r[6], r[1] + r[3], 1 - r[0] + r[4] - r[8], r[5] + r[7]},
       {r[3] - r[1], r[2] + r[6], r[5] + r[7], 1 - r[0] - r[4] + r[8]}}};
  std::size_t best = 0;
  for (std::size_t row = 1; row < 4; ++row) {
    if (products[row][row] > products[best][best]) best = row;
  }
  std::array<double, 4> quaternion = products[best];
  for (double& part : quaternion) part /= 2 * std::sqrt(products[best][best]);
  return quaternion;
}

}  // namespace

void write_colmap_text(OutputSet& files, const std::filesystem::path& folder,
                       const SfmModel& model) {
  Text text;
  const auto save_as = [&](const char* name) {
    files.add(folder / name).write(text.view());
    text.clear();
  };

  text << "# CAMERA_ID, MODEL, WIDTH, HEIGHT, PARAMS[]\n";
  for (int id = 1; const Camera& camera : model.cameras) {
    text << id++ << ' ' << name_of(camera.model) << ' ' << camera.width << ' ' << camera.height
         << Exact{camera.parameters} << '\n';
  }
  save_as("cameras.txt");

  std::vector<Text> keypoints(model.images.size());
  std::vector<int> keypoint_counts(model.images.size());
  text << "# POINT3D_ID, X, Y, Z, R, G, B, ERROR, TRACK[] as (IMAGE_ID, POINT2D_IDX)\n";
  for (int id = 0; const ScenePoint& point : model.points) {
    text << ++id << Exact{point.position} << " 128 128 128" << Exact{{&point.error, 1}};
    for (const int index : point.images) {
      const PosedImage& image = model.images[index];
      const Vector2 pixel = project(model.cameras[image.camera], in_camera(image, point.position))
                                .value_or(Vector2{});
      if (keypoint_counts[index] > 0) keypoints[index] << ' ';
      keypoints[index] << Fixed{pixel[0], 3} << ' ' << Fixed{pixel[1], 3} << ' ' << id;
      text << ' ' << image.id << ' ' << keypoint_counts[index]++;
    }
    text << '\n';
  }
  save_as("points3D.txt");

  text << "# IMAGE_ID, QW, QX, QY, QZ, TX, TY, TZ, CAMERA_ID, NAME\n"
       << "# POINTS2D[] as (X, Y, POINT3D_ID)\n";
  for (int index = 0; const PosedImage& image : model.images) {
    text << image.id << Exact{quaternion_of(image.rotation)} << Exact{in_camera(image, {})} << ' '
         << image.camera + 1 << ' ' << image.name << '\n'
         << keypoints[index++].view() << '\n';
  }
  save_as("images.txt");
}

}  // namespace calotype::io
