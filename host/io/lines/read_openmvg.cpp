#include <nlohmann/json.hpp>

#include <limits>

#include "host/io/lines/model_builder.hpp"
#include "host/io/lines/model_formats.hpp"

namespace calotype::io {
namespace {

using Json = nlohmann::json;
using Model = Camera::Model;

/// OpenMVG has the centre of the first pixel at (0, 0).
Vector2 in_colmap_frame(const Vector2& pixel) { return {pixel[0] + 0.5, pixel[1] + 0.5}; }

class Reader final : public Place {
 public:
  explicit Reader(const TextCursor& file) : where_(file.path()), path_(file.path()) {}

  SfmModel read(std::string_view text) {
    try {
      const Json root = Json::parse(text);
      for_each(root, "intrinsics", &Reader::read_intrinsic);
      for_each(root, "extrinsics", &Reader::read_pose);
      for_each(root, "views", &Reader::read_view);
      if (root.contains("structure")) for_each(root, "structure", &Reader::read_point);
    } catch (const Json::exception& error) {
      const std::string_view message = error.what();
      refuse("{:.200}", message.substr(message.find("] ") + 2));
    }
    return model_.take();
  }

 private:
  using ReadEntry = void (Reader::*)(std::uint32_t key, const Json& value);

  std::string where() const override { return where_; }

  void for_each(const Json& root, const char* name, ReadEntry read_entry) {
    where_ = path_;
    for (int index = 0; const Json& entry : root.at(name)) {
      where_ = fmt::format("{}: {}[{}]", path_, name, index++);
      (this->*read_entry)(id_in(entry.at("key")), entry.at("value"));
    }
  }

  std::uint32_t id_in(const Json& number) const {
    if (!number.is_number_unsigned() ||
        number.get<std::uint64_t>() > std::numeric_limits<std::uint32_t>::max()) {
      refuse("an id or a size must be a whole number from 0 to 2^32 - 1");
    }
    return number.get<std::uint32_t>();
  }

  /// The fields of a base class sit one level down.
  static const Json& field(const Json& value, const char* name) {
    const Json* level = &value.at("ptr_wrapper").at("data");
    while (!level->contains(name) && level->contains("value0")) level = &level->at("value0");
    return level->at(name);
  }

  template <std::size_t Count>
  std::array<double, Count> numbers(const Json& list) const {
    if (list.size() != Count) refuse("a list has {} entries, not {}", list.size(), Count);
    return list.get<std::array<double, Count>>();
  }

  /// A type is named only at its first use.
  const std::string& type_of(const Json& value) {
    constexpr std::uint32_t low_bits = 0x7fff'ffff;
    std::string& type = types_[id_in(value.at("polymorphic_id")) & low_bits];
    if (value.contains("polymorphic_name")) type = value["polymorphic_name"].get<std::string>();
    return type;
  }

  Camera lens_of(const std::string& type, const Json& value) const {
    const auto f = field(value, "focal_length").get<double>();
    const auto [cx, cy] = in_colmap_frame(numbers<2>(field(value, "principal_point")));
    if (type == "pinhole") return {.model = Model::simple_pinhole, .parameters = {f, cx, cy}};
    if (type == "pinhole_radial_k1") {
      return {.model = Model::simple_radial,
              .parameters = {f, cx, cy, numbers<1>(field(value, "disto_k1"))[0]}};
    }
    if (type == "pinhole_radial_k3") {
      const auto [k1, k2, k3] = numbers<3>(field(value, "disto_k3"));
      return {.model = Model::full_opencv, .parameters = {f, f, cx, cy, k1, k2, 0, 0, k3, 0, 0, 0}};
    }
    if (type == "pinhole_brown_t2") {
      const auto [k1, k2, k3, p1, p2] = numbers<5>(field(value, "disto_t2"));
      return {.model = Model::full_opencv,
              .parameters = {f, f, cx, cy, k1, k2, p1, p2, k3, 0, 0, 0}};
    }
    if (type != "fisheye") refuse("'{}' is no known type of camera", printable(type));
    const auto [k1, k2, k3, k4] = numbers<4>(field(value, "fisheye"));
    return {.model = Model::opencv_fisheye, .parameters = {f, f, cx, cy, k1, k2, k3, k4}};
  }

  void read_intrinsic(std::uint32_t key, const Json& value) {
    const std::string& type = type_of(value);
    const std::int64_t width = id_in(field(value, "width"));
    const std::int64_t height = id_in(field(value, "height"));
    Camera camera = type == "spherical" ? Camera{.model = Model::equirectangular,
                                                 .parameters = {1.0 * width, 1.0 * height}}
                                        : lens_of(type, value);
    camera.width = width;
    camera.height = height;
    model_.add_camera(key, std::move(camera), *this);
  }

  void read_pose(std::uint32_t key, const Json& value) {
    PosedImage pose{.centre = numbers<3>(value.at("center"))};
    for (std::size_t row = 0; row < 3; ++row) {
      std::ranges::copy(numbers<3>(value.at("rotation").at(row)), &pose.rotation[3 * row]);
    }
    if (!poses_.emplace(key, pose).second) refuse("pose {} is listed twice", key);
  }

  void read_view(std::uint32_t /*key*/, const Json& value) {
    constexpr std::uint32_t undefined = std::numeric_limits<std::uint32_t>::max();
    const std::uint32_t id = id_in(field(value, "id_view"));
    const std::uint32_t camera = id_in(field(value, "id_intrinsic"));
    const auto pose = poses_.find(id_in(field(value, "id_pose")));
    if (pose == poses_.end() || camera == undefined) return model_.leave_out(id, *this);
    PosedImage image = pose->second;
    image.id = id;
    const std::filesystem::path folder = value["ptr_wrapper"]["data"].value("local_path", "");
    image.name = folder.relative_path() / field(value, "filename").get<std::string>();
    model_.add_image(std::move(image), camera, *this);
  }

  void read_point(std::uint32_t /*key*/, const Json& value) {
    std::vector<Observation> observations;
    for (const Json& entry : value.at("observations")) {
      const int image = model_.image_index(id_in(entry.at("key")), *this);
      if (image == ModelBuilder::left_out) continue;
      observations.push_back({image, in_colmap_frame(numbers<2>(entry.at("value").at("x")))});
    }
    model_.add_point(numbers<3>(value.at("X")), observations);
  }

  std::string where_;
  std::string path_;
  ModelBuilder model_;
  std::map<std::uint32_t, std::string> types_;
  std::map<std::uint32_t, PosedImage> poses_;
};

}  // namespace

SfmModel read_openmvg(const TextCursor& file) { return Reader(file).read(file.text()); }

}  // namespace calotype::io
