// Correlation, strain and patch tracking.
#include "calotype/dic.hpp"

#include <bit>

#include "calotype/strain.hpp"
#include "calotype/track.hpp"

#include "host/python/binding.hpp"

namespace calotype::python {
namespace {

void start_correlation(Planned<Correlator>& self, nb::handle image, nb::handle mask,
                       nb::handle points) {
  Call call(self.shared());
  const View reference = call.view(image);
  const DicRegion region{call.view(mask), call.view(points)};
  call.run([&] {
    self->start(reference, region);
    return true;
  });
}

nb::object correlate(Planned<Correlator>& self, nb::handle image, nb::handle progress) {
  Call call(self.shared(), progress);
  const View frame = call.view(image);
  const DicField result = call.run([&] { return self->run(frame, call.progress()); });
  nb::object grid = nb::none();
  if (const auto& at = result.grid) {
    grid = record("DicGrid", at->left, at->top, at->step, at->columns, at->rows);
  }
  return record("DicField", grid, call.give(result.points), call.give(result.status),
                call.give(result.curvatures), to_python(result.report));
}

void skip_frame(Planned<Correlator>& self, nb::handle image) {
  Call call(self.shared());
  const View frame = call.view(image);
  call.run([&] {
    self->skip(frame);
    return true;
  });
}

DicField field_of(Call& call, nb::handle displacement) {
  DicField input{.points = {call.view(displacement.attr("points")), nullptr},
                 .status = {call.view(displacement.attr("status")), nullptr}};
  if (const nb::object grid = displacement.attr("grid"); !grid.is_none()) {
    input.grid = {field<int>(grid, "left"), field<int>(grid, "top"), field<int>(grid, "step"),
                  field<int>(grid, "columns"), field<int>(grid, "rows")};
  }
  return input;
}

nb::object strain(Planned<StrainCalculator>& self, nb::handle displacement) {
  Call call(self.shared());
  const DicField input = field_of(call, displacement);
  const StrainField result = call.run([&] { return self->run(input); });
  return record("StrainField", call.give(result.points), to_python(result.report));
}

nb::object extension(SharedContext& shared, nb::handle displacement,
                     const std::array<double, 4>& ends) {
  Call call(shared);
  DicField input = field_of(call, displacement);
  const Extension result = call.run([&] {
    for (Array* array : {&input.points, &input.status})
      *array = shared.context.copy_to_host(*array);
    return extension_of(input, std::bit_cast<Gauge>(ends));
  });
  return record("Extension", result.length, result.change, result.strain);
}

nb::object gauge(SharedContext& shared, nb::handle points, const std::array<double, 4>& corners) {
  Call call(shared);
  const View input = call.view(points);
  const StrainPoint mean = call.run([&] {
    return mean_strain({shared.context.copy_to_host(input)}, std::bit_cast<Gauge>(corners));
  });
  const auto numbers = std::bit_cast<std::array<float, sizeof mean / sizeof(float)>>(mean);
  return to_table(std::vector(numbers.begin(), numbers.end()));
}

Domain domain_of(nb::handle shape) {
  if (nb::isinstance(shape, record_class("Rectangle"))) {
    return Rectangle{field<int>(shape, "x0"),      field<int>(shape, "y0"),
                     field<int>(shape, "x1"),      field<int>(shape, "y1"),
                     field<int>(shape, "columns"), field<int>(shape, "rows")};
  }
  if (nb::isinstance(shape, record_class("Annulus"))) {
    return Annulus{field<double>(shape, "x"),     field<double>(shape, "y"),
                   field<double>(shape, "inner"), field<double>(shape, "outer"),
                   field<int>(shape, "rings"),    field<int>(shape, "wedges")};
  }
  if (!nb::isinstance(shape, record_class("Polygon"))) {
    throw nb::type_error("a domain must be a Rectangle, an Annulus or a Polygon");
  }
  const auto vertices = field<std::vector<std::array<double, 2>>>(shape, "vertices");
  Polygon polygon;
  polygon.vertices.reserve(vertices.size());
  for (const auto& [x, y] : vertices) polygon.vertices.push_back({x, y});
  return polygon;
}

void start_tracking(Planned<Tracker>& self, nb::handle image, const nb::list& shapes) {
  Call call(self.shared());
  const View reference = call.view(image);
  std::vector<Domain> domains;
  domains.reserve(shapes.size());
  for (const nb::handle shape : shapes) domains.push_back(domain_of(shape));
  call.run([&] {
    self->start(reference, domains);
    return true;
  });
}

nb::object pose_to_python(const Pose& pose) {
  return record("Pose", pose.centre.x, pose.centre.y, pose.angle);
}

nb::object track(Planned<Tracker>& self, nb::handle image) {
  Call call(self.shared());
  const View frame = call.view(image);
  const TrackedFrame result = call.run([&] { return self->run(frame); });
  nb::list sectors;
  for (const SectorMotion& sector : result.sectors) {
    sectors.append(record("SectorMotion", name_of(sector.status), sector.parameters, sector.guess,
                          pose_to_python(sector.undeformed), pose_to_python(sector.deformed),
                          sector.chi, sector.zncc, sector.pixels, sector.iterations));
  }
  return record("TrackedFrame", sectors, pose_to_python(result.undeformed),
                pose_to_python(result.deformed), result.stopped, to_python(result.report));
}

nb::tuple sector_points(Planned<Tracker>& self, int sector) {
  Call call(self.shared());
  const SectorPoints points = call.run([&] { return self->points(sector); });
  return nb::make_tuple(to_numpy(points.undeformed), to_numpy(points.deformed));
}

}  // namespace

void bind_dic(nb::module_& module) {
  bind_pipeline<Correlator, DicOptions>(module, "Correlator", "DicOptions")
      .def("start", start_correlation, nb::arg(), or_none, or_none)
      .def("run", correlate, nb::arg(), or_none)
      .def("skip", skip_frame);
  bind_pipeline<StrainCalculator, StrainOptions>(module, "StrainCalculator", "StrainOptions")
      .def("run", strain);
  bind_pipeline<Tracker, TrackOptions>(module, "Tracker", "TrackOptions")
      .def("start", start_tracking)
      .def("run", track)
      .def("points", sector_points);

  module.def("extension", extension);
  module.def("mean_strain", gauge);

  nb::list statuses;
  for (int code = 0; code < dic_status_count; ++code) {
    statuses.append(name_of(static_cast<DicStatus>(code)));
  }
  module.attr("dic_statuses") = nb::tuple(statuses);
}

}  // namespace calotype::python
