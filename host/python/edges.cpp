#include "calotype/edges.hpp"

#include "host/python/binding.hpp"

namespace calotype::python {
namespace {

/// None if the run did not make that group of arrays.
template <class... Arrays>
nb::object group(Call& call, const char* name, const Array& first, const Arrays&... others) {
  return first.rank() == 0 ? nb::none() : record(name, call.give(first), call.give(others)...);
}

nb::object give(Call& call, const Edges& edges) {
  const Contours& contours = edges.contours;
  const EdgeMaps& maps = edges.maps;
  return record("Edges", edges.width, edges.height, call.give(edges.edgels),
                group(call, "Contours", contours.members, contours.starts, contours.closed),
                group(call, "Curvelets", edges.curvelets.members, edges.curvelets.fits),
                group(call, "EdgeMaps", maps.gradient_x, maps.gradient_y, maps.magnitude,
                      maps.orientation, maps.edgel_x, maps.edgel_y),
                to_python(edges.report));
}

nb::object detect(Planned<EdgeDetector>& self, nb::handle pixels, nb::handle mask,
                  nb::handle orientation, nb::handle progress) {
  Call call(self.shared(), progress);
  const View image = call.view(pixels);
  const EdgeExtras extras{call.view(mask), call.view(orientation), call.progress()};
  return give(call, call.run([&] { return self->run(image, extras); }));
}

nb::object group_edgels(Planned<EdgeDetector>& self, nb::handle list, std::int64_t width,
                        std::int64_t height) {
  Call call(self.shared());
  const View edgels = call.view(list);
  return give(call, call.run([&] { return self->group(edgels, width, height); }));
}

}  // namespace

void bind_edges(nb::module_& module) {
  bind_pipeline<EdgeDetector, EdgeOptions>(module, "EdgeDetector", "EdgeOptions")
      .def("run", detect, nb::arg(), or_none, or_none, or_none)
      .def("group", group_edgels);
}

}  // namespace calotype::python
