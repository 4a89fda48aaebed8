#include "host/io/lines/model_builder.hpp"
#include "host/io/lines/model_formats.hpp"

namespace calotype::io {
namespace {

// The text and the binary form list the same fields in the same order.

Camera::Model read_camera_model(TextCursor& file) {
  const std::string_view name = file.word("the camera's model");
  for (int number = 0; number < Camera::colmap_models; ++number) {
    const auto model = static_cast<Camera::Model>(number);
    if (name_of(model) == name) return model;
  }
  file.refuse("'{}' is not one of COLMAP's camera models", printable(name));
}

Camera::Model read_camera_model(BinaryCursor& file) {
  const auto number = file.number<std::int32_t>("the camera's model");
  if (number < 0 || number >= Camera::colmap_models) {
    file.refuse("{} is not one of COLMAP's camera models", number);
  }
  return static_cast<Camera::Model>(number);
}

std::string read_name(TextCursor& file) { return std::string(file.rest()); }
std::string read_name(BinaryCursor& file) { return file.text("the end of the image's name"); }

template <class Cursor>
void read_camera(Cursor& file, ModelBuilder& model) {
  const auto id = file.template number<std::uint32_t>("a camera's id");
  Camera camera{.model = read_camera_model(file),
                .width = file.template number<std::int64_t>("the camera's width"),
                .height = file.template number<std::int64_t>("the camera's height")};
  camera.parameters.resize(parameter_count(camera.model));
  const std::string what = fmt::format("one of the {} parameters of {}", camera.parameters.size(),
                                       name_of(camera.model));
  for (double& parameter : camera.parameters) parameter = file.template number<double>(what);
  model.add_camera(id, std::move(camera), file);
}

template <class Cursor>
void read_pose(Cursor& file, ModelBuilder& model) {
  PosedImage image{.id = file.template number<std::uint32_t>("an image's id")};
  image.rotation = rotation_of(reals<4>(file, "a part of the quaternion"), file);
  image.centre = centre_of(image.rotation, reals<3>(file, "a part of the translation"));
  const auto camera = file.template number<std::uint32_t>("the image's camera");
  image.name = read_name(file);
  model.add_image(std::move(image), camera, file);
}

template <class Cursor>
int read_observation(Cursor& file, const ModelBuilder& model) {
  const int image = model.image_index(file.template number<std::uint32_t>("an image's id"), file);
  file.template number<std::uint32_t>("a keypoint's index");
  return image;
}

/// They are not needed. But an image's row in their place would be lost without a word.
void skip_keypoints(TextCursor& file) {
  if (!file.next_row_even_if_blank() || file.rest().empty()) return;
  const std::string_view last = file.rest().substr(file.rest().find_last_of(" \t") + 1);
  if (file.words_left() % 3 != 0 || !parse_number<double>(last)) {
    file.refuse(
        "this row must hold an image's keypoints, as triples of X, Y and a point's id; "
        "an image without any needs an empty row");
  }
}

double known_error(double error) { return error >= 0 && std::isfinite(error) ? error : -1; }

void read_point(TextCursor& file, ModelBuilder& model) {
  file.number<std::uint64_t>("a point's id");
  ScenePoint point{.position = reals<3>(file, "a point's coordinate")};
  reals<3>(file, "the point's colour");
  const std::optional<double> error = parse_number<double>(file.word("the point's error"));
  if (!error) file.refuse("the point's error is no number");
  point.error = known_error(*error);
  point.images.resize((file.words_left() + 1) / 2);
  for (int& image : point.images) image = read_observation(file, model);
  model.add_point(std::move(point));
}

void read_point(BinaryCursor& file, ModelBuilder& model) {
  file.number<std::uint64_t>("a point's id");
  ScenePoint point{.position = reals<3>(file, "a point's coordinate")};
  std::array<std::uint8_t, 3> colour{};
  file.read(colour.data(), colour.size(), "the point's colour");
  file.read(&point.error, sizeof point.error, "the point's error");
  point.error = known_error(point.error);
  point.images.resize(file.count("the length of the point's track", 8));
  for (int& image : point.images) image = read_observation(file, model);
  model.add_point(std::move(point));
}

template <class Read>
void read_entries(const std::filesystem::path& path, std::string_view what, int least_bytes,
                  const Read& read_one) {
  BinaryCursor file(path);
  for (std::int64_t left = file.count(what, least_bytes); left > 0; --left) read_one(file);
  file.require_end();
}

}  // namespace

SfmModel read_colmap_text(const ColmapFiles& files) {
  ModelBuilder model;
  for (TextCursor file(files.cameras); file.next_row();) {
    read_camera(file, model);
    if (!file.rest().empty()) file.refuse("the camera has more parameters than its model takes");
  }
  for (TextCursor file(files.images); file.next_row();) {
    read_pose(file, model);
    skip_keypoints(file);
  }
  if (files.points.empty()) return model.take();
  for (TextCursor file(files.points); file.next_row();) read_point(file, model);
  return model.take();
}

SfmModel read_colmap_binary(const ColmapFiles& files) {
  constexpr int keypoint_bytes = 24;
  ModelBuilder model;
  read_entries(files.cameras, "the number of cameras", 40,
               [&](BinaryCursor& file) { read_camera(file, model); });
  read_entries(files.images, "the number of images", 73, [&](BinaryCursor& file) {
    read_pose(file, model);
    file.skip(keypoint_bytes * file.count("the number of keypoints", keypoint_bytes));
  });
  if (files.points.empty()) return model.take();
  read_entries(files.points, "the number of points", 51,
               [&](BinaryCursor& file) { read_point(file, model); });
  return model.take();
}

}  // namespace calotype::io
