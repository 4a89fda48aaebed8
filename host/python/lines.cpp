// 2D segments and 3D lines, with models from structure from motion.
#include "calotype/lines.hpp"

#include <algorithm>

#include "host/io/image.hpp"
#include "host/io/lines/read_model.hpp"
#include "host/io/paths.hpp"
#include "host/python/binding.hpp"

namespace calotype::python {
namespace {

Camera camera_of(nb::handle camera) {
  const auto name = field<std::string>(camera, "model");
  for (int code = 0; code <= static_cast<int>(Camera::Model::nvm); ++code) {
    const auto model = static_cast<Camera::Model>(code);
    if (name_of(model) != name) continue;
    Camera result{model, field<std::int64_t>(camera, "width"),
                  field<std::int64_t>(camera, "height"), doubles_of(camera.attr("parameters"))};
    require_valid(result);
    return result;
  }
  throw Error(Error::Kind::invalid_input, "'" + name + "' is none of COLMAP's camera models");
}

template <std::size_t Count>
std::array<double, Count> numbers_of(nb::handle image, const std::string& name) {
  const std::vector<double> values = doubles_of(image.attr(name.c_str()));
  if (values.size() != Count) {
    throw Error(Error::Kind::invalid_input,
                "an image's " + name + " must have " + std::to_string(Count) + " numbers");
  }
  std::array<double, Count> numbers{};
  std::ranges::copy(values, numbers.begin());
  return numbers;
}

SfmModel model_of(nb::handle source) {
  SfmModel model;
  for (const nb::handle camera : source.attr("cameras")) model.cameras.push_back(camera_of(camera));
  for (const nb::handle image : source.attr("images")) {
    model.images.push_back({field<std::uint32_t>(image, "id"), field<std::string>(image, "name"),
                            field<int>(image, "camera"), numbers_of<9>(image, "rotation"),
                            numbers_of<3>(image, "centre")});
  }
  const std::vector<double> points = doubles_of(source.attr("points"));
  auto seen_in = field<std::vector<std::vector<int>>>(source, "point_images");
  if (points.size() != 4 * seen_in.size()) {
    throw nb::value_error("points must be n x 4, with n lists in point_images");
  }
  model.points.reserve(seen_in.size());
  for (std::size_t index = 0; index < seen_in.size(); ++index) {
    const double* row = &points[4 * index];
    model.points.push_back({{row[0], row[1], row[2]}, row[3], std::move(seen_in[index])});
  }
  return model;
}

nb::object model_to_python(const SfmModel& model) {
  nb::list cameras;
  for (const Camera& camera : model.cameras) {
    cameras.append(
        record("Camera", name_of(camera.model), camera.width, camera.height, camera.parameters));
  }
  nb::list images;
  for (const PosedImage& image : model.images) {
    images.append(record("PosedImage", image.id, image.name, image.camera,
                         to_table(std::vector(image.rotation.begin(), image.rotation.end()), 3),
                         to_table(std::vector(image.centre.begin(), image.centre.end()))));
  }
  std::vector<double> points;
  nb::list seen_in;
  for (const auto& [position, error, indices] : model.points) {
    points.insert(points.end(), {position[0], position[1], position[2], error});
    seen_in.append(indices);
  }
  return record("SfmModel", cameras, images, to_table(points, 4), seen_in);
}

nb::object read_model(const nb::bytes& path, const nb::bytes& images) {
  const std::filesystem::path file = path.c_str();
  const std::filesystem::path folder = images.c_str();
  io::ModelHints hints;
  if (!folder.empty()) {
    hints.size_of = [&](const std::string& name) -> std::optional<io::ImageSize> {
      if (!io::is_file(folder / name)) return {};
      return io::read_image_size(folder / name);
    };
  }
  return model_to_python(without_gil([&] { return io::read_model(file, hints); }));
}

nb::object segments_to_python(const Segments& segments) {
  return record("Segments", to_numpy(segments.ends), segments.width, segments.height,
                to_python(segments.report));
}

nb::object detect_one(Planned<SegmentDetector>& self, nb::handle pixels, nb::handle lens) {
  Call call(self.shared());
  const View image = call.view(pixels);
  const Camera camera = lens.is_none() ? Camera() : camera_of(lens);
  const Camera* given = lens.is_none() ? nullptr : &camera;
  return segments_to_python(call.run([&] { return self->run(image, given); }));
}

/// Each image is an array, None, or a path as bytes.
nb::list detect_all(Planned<SegmentDetector>& self, const nb::list& images, const nb::list& cameras,
                    nb::handle progress) {
  struct Source {
    std::string path;
    View image;
    std::optional<Camera> camera;
  };
  Call call(self.shared(), progress);
  std::vector<Source> sources(images.size());
  for (std::size_t index = 0; index < sources.size(); ++index) {
    const nb::object image = images[index];
    if (nb::isinstance<nb::bytes>(image)) {
      sources[index].path = nb::borrow<nb::bytes>(image).c_str();
    } else {
      sources[index].image = call.view(image);
    }
    if (!cameras[index].is_none()) sources[index].camera = camera_of(cameras[index]);
  }
  const auto load = [&](std::int64_t index) -> SegmentDetector::Photograph {
    const auto& [path, image, camera] = sources[index];
    return {path.empty() ? Array(image, nullptr) : io::read_image(path),
            camera ? &*camera : nullptr};
  };
  nb::list results;
  for (const Segments& segments :
       call.run([&] { return self->run(std::ssize(sources), load, call.progress()); })) {
    results.append(segments_to_python(segments));
  }
  return results;
}

nb::object lines_to_python(const Lines& result) {
  std::vector<double> pieces;
  std::vector<int> piece_lines;
  std::vector<int> supports;
  std::vector<double> support_ends;
  for (int line = 0; line < std::ssize(result.lines); ++line) {
    for (const auto& [from, to] : result.lines[line].pieces) {
      pieces.insert(pieces.end(), {from[0], from[1], from[2], to[0], to[1], to[2]});
    }
    piece_lines.resize(pieces.size() / 6, line);
    for (const auto& [image, segment, ends] : result.lines[line].supports) {
      supports.insert(supports.end(), {line, image, segment});
      support_ends.insert(support_ends.end(), ends.begin(), ends.end());
    }
  }
  return record("Lines", to_table(pieces, 6), to_table(piece_lines), to_table(supports, 3),
                to_table(support_ends, 4), to_python(result.report));
}

nb::object reconstruct(Planned<LineReconstructor>& self, nb::handle source, const nb::list& lists,
                       nb::handle progress) {
  Call call(self.shared(), progress);
  const SfmModel model = model_of(source);
  std::vector<Segments> segments;
  segments.reserve(lists.size());
  for (const nb::handle list : lists) {
    segments.push_back({{call.view(list.attr("ends")), nullptr},
                        field<std::int64_t>(list, "width"),
                        field<std::int64_t>(list, "height")});
  }
  return lines_to_python(call.run([&] { return self->run(model, segments, call.progress()); }));
}

}  // namespace

void bind_lines(nb::module_& module) {
  bind_pipeline<SegmentDetector, SegmentOptions>(module, "SegmentDetector", "SegmentOptions")
      .def("run", detect_one, nb::arg(), or_none)
      .def("run_all", detect_all, nb::arg(), nb::arg(), or_none);
  bind_pipeline<LineReconstructor, LineOptions>(module, "LineReconstructor", "LineOptions")
      .def("run", reconstruct, nb::arg(), nb::arg(), or_none);
  module.def("read_model", read_model);
}

}  // namespace calotype::python
