// Two formats of one family: a camera for each image, no image sizes, and the same tracks.
#include "host/io/image.hpp"
#include "host/io/lines/model_builder.hpp"
#include "host/io/lines/model_formats.hpp"

namespace calotype::io {
namespace {

/// The camera's second and third parameters become the centre of the image, unless they are set.
void add_view(ModelBuilder& model, PosedImage image, Camera camera, const ModelHints& hints,
              const Place& place) {
  if (!hints.size_of) place.refuse("this format gives no image size, and no image tells it");
  const std::uint32_t id = image.id;
  const std::optional<ImageSize> size = hints.size_of(image.name);
  if (!size) return model.leave_out(id, place);
  camera.width = size->width;
  camera.height = size->height;
  if (camera.parameters[1] == 0 && camera.parameters[2] == 0) {
    camera.parameters[1] = 0.5 * size->width;
    camera.parameters[2] = 0.5 * size->height;
  }
  model.add_camera(id, std::move(camera), place);
  model.add_image(std::move(image), id, place);
}

struct Track {
  Vector3 position;
  std::vector<Observation> observations;
};

constexpr int least_point_words = 7;

Track read_track(TextCursor& file, const ModelBuilder& model) {
  Track track{reals<3>(file, "a point's coordinate"), {}};
  reals<3>(file, "the point's colour");
  const std::int64_t length = file.count("the length of the point's track", 4);
  track.observations.reserve(length);
  for (std::int64_t entry = 0; entry < length; ++entry) {
    const int image = model.image_index(file.number<std::uint32_t>("an image's index"), file);
    file.number<std::int64_t>("a keypoint's index");
    const Vector2 pixel = reals<2>(file, "a keypoint's coordinate");
    if (image != ModelBuilder::left_out) track.observations.push_back({image, pixel});
  }
  return track;
}

/// From keypoints that are measured from the principal point; `down` is -1 if their y points up.
std::vector<Observation> uncentred(std::vector<Observation> observations, double down,
                                   const ModelBuilder& model) {
  for (auto& [image, pixel] : observations) {
    const std::vector<double>& parameters = model.camera_of(image).parameters;
    pixel = {parameters[1] + pixel[0], parameters[2] + down * pixel[1]};
  }
  return observations;
}

/// The first word, and more of the row while that is no image's name yet and `spare` words remain.
std::string read_name(TextCursor& file, int spare) {
  std::string name(file.word("an image's name"));
  while (!has_image_extension(name) && file.words_left() > spare) {
    name.append(" ").append(file.word("an image's name"));
  }
  return name;
}

std::vector<std::string> read_names(const std::filesystem::path& list, std::int64_t count) {
  std::vector<std::string> names;
  names.reserve(count);
  if (list.empty()) {
    for (std::int64_t index = 0; index < count; ++index) {
      names.push_back(fmt::format("{:08}.jpg", index));
    }
    return names;
  }
  TextCursor file(list);
  while (file.next_row()) {
    std::string name = read_name(file, 0);
    names.push_back(has_image_extension(name) ? name : name.substr(0, name.find(' ')));
  }
  if (std::ssize(names) != count) {
    file.refuse("the list has {} images, but the model has {} cameras", names.size(), count);
  }
  return names;
}

}  // namespace

SfmModel read_nvm(TextCursor& file, const ModelHints& hints) {
  constexpr int numbers_of_a_camera = 10;
  file.ignore_rows();
  if (const std::string_view version = file.word("the version"); version != "NVM_V3") {
    file.refuse("only NVM_V3 can be read, not {}", printable(version));
  }
  std::array<double, 4> fixed{};  // fx, cx, fy, cy
  if (file.rest().starts_with("FixedK")) {
    file.word("FixedK");
    fixed = reals<4>(file, "a part of the fixed calibration");
    file.next_row();
  }
  ModelBuilder model;
  const std::int64_t images = file.count("the number of cameras", 1 + numbers_of_a_camera);
  for (std::uint32_t id = 0; id < images; ++id) {
    PosedImage image{.id = id, .name = read_name(file, numbers_of_a_camera)};
    std::ranges::replace(image.name, '"', ' ');  // VisualSfM's spelling of a space.
    const auto focal_length = file.number<double>("the focal length");
    image.rotation = rotation_of(reals<4>(file, "a part of the quaternion"), file);
    image.centre = reals<3>(file, "a coordinate of the camera's centre");
    const double distortion = reals<2>(file, "the distortion, or the 0 after it")[0];
    add_view(
        model, std::move(image),
        {.model = Camera::Model::nvm, .parameters = {focal_length, fixed[1], fixed[3], distortion}},
        hints, file);
  }
  if (file.rest().empty() && !file.next_row()) return model.take();
  for (auto left = file.count("the number of points", least_point_words); left > 0; --left) {
    // VisualSfM measures keypoints from the image's centre, and COLMAP's export from its corner.
    // The wrong reading is out by half the image.
    const auto [position, from_corner] = read_track(file, model);
    const std::vector<Observation> from_centre = uncentred(from_corner, 1, model);
    const bool centred =
        model.mean_error(position, from_centre) < model.mean_error(position, from_corner);
    model.add_point(position, centred ? from_centre : from_corner);
  }
  return model.take();
}

SfmModel read_bundler(TextCursor& file, const ModelHints& hints) {
  file.ignore_rows();
  const std::int64_t images = file.count("the number of cameras", 15);
  const std::int64_t points = file.count("the number of points", least_point_words);
  const std::vector<std::string> names = read_names(hints.list, images);
  ModelBuilder model;
  for (std::uint32_t id = 0; id < images; ++id) {
    const auto [focal_length, k1, k2] = reals<3>(file, "the focal length or a distortion");
    PosedImage image{.id = id, .name = names[id]};
    image.rotation = reals<9>(file, "a part of the rotation");
    image.centre = centre_of(image.rotation, reals<3>(file, "a part of the translation"));
    // Bundler's cameras look along -z, with y up.
    for (double& entry : std::span(image.rotation).subspan(3)) entry = -entry;
    if (focal_length == 0) {
      model.leave_out(id, file);
    } else {
      add_view(model, std::move(image),
               {.model = Camera::Model::radial, .parameters = {focal_length, 0, 0, k1, k2}}, hints,
               file);
    }
  }
  for (std::int64_t left = points; left > 0; --left) {
    const Track track = read_track(file, model);
    model.add_point(track.position, uncentred(track.observations, -1, model));
  }
  if (!file.rest().empty() || file.next_row()) file.refuse("more follows the last point");
  return model.take();
}

}  // namespace calotype::io
