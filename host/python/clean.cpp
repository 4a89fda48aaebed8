#include "calotype/clean.hpp"

#include "host/python/binding.hpp"

namespace calotype::python {
namespace {

CleanInput input_of(Call& call, nb::handle plane) {
  require_record(plane, "CleanInput", "a channel");
  CleanInput input{call.view(plane.attr("dirty")), call.view(plane.attr("psf")),
                   call.view(plane.attr("mask")), call.view(plane.attr("model")),
                   call.view(plane.attr("noise"))};
  if (const nb::object beam = plane.attr("beam"); !beam.is_none()) {
    require_record(beam, "Beam", "beam");
    input.beam = {field<double>(beam, "major"), field<double>(beam, "minor"),
                  field<double>(beam, "angle")};
  }
  return input;
}

nb::object give(Call& call, const Cleaned& result) {
  std::vector<double> components;
  components.reserve(4 * result.components.size());
  for (const auto& [x, y, scale, flux] : result.components) {
    components.insert(components.end(), {1. * x, 1. * y, 1. * scale, flux});
  }
  nb::list scales;
  for (const CleanScale& scale : result.scales) {
    scales.append(record("CleanScale", scale.size, scale.fwhm, scale.flux, scale.iterations));
  }
  return record("Cleaned", call.give(result.model), call.give(result.residual),
                call.give(result.restored),
                record("Beam", result.beam.major, result.beam.minor, result.beam.angle),
                to_table(components, 4), scales, to_table(result.peaks), name_of(result.stop),
                result.wants_major_cycle, to_python(result.report));
}

nb::object clean(Planned<Cleaner>& self, nb::handle plane, nb::handle progress) {
  Call call(self.shared(), progress);
  const CleanInput input = input_of(call, plane);
  return give(call, call.run([&] { return self->run(input, call.progress()); }));
}

nb::list clean_joined(Planned<Cleaner>& self, const nb::list& planes, nb::handle progress) {
  Call call(self.shared(), progress);
  std::vector<CleanInput> channels;
  channels.reserve(planes.size());
  for (const nb::handle plane : planes) channels.push_back(input_of(call, plane));
  nb::list results;
  for (const Cleaned& one : call.run([&] { return self->run_joined(channels, call.progress()); })) {
    results.append(give(call, one));
  }
  return results;
}

void plan_cycle(Planned<MinorCycle>* self, SharedContext& shared, const nb::dict& texts,
                nb::handle psf, std::int64_t width, std::int64_t height, const nb::list& arrays) {
  Call call(shared);
  std::vector<View> kernels;
  for (const nb::handle array : arrays) kernels.push_back(call.view(array));
  new (self) Planned<MinorCycle>(call, shared, options_from<CleanOptions>(texts), call.view(psf),
                                 width, height, kernels);
}

nb::object cycle(Planned<MinorCycle>& self, nb::handle residual, nb::handle model, nb::handle mask,
                 nb::handle progress) {
  Call call(self.shared(), progress);
  const std::array views{call.view(residual), call.view(model), call.view(mask)};
  return give(call,
              call.run([&] { return self->run(views[0], views[1], views[2], call.progress()); }));
}

}  // namespace

void bind_clean(nb::module_& module) {
  bind_pipeline<Cleaner, CleanOptions>(module, "Cleaner", "CleanOptions")
      .def("run", clean, nb::arg(), or_none)
      .def("run_joined", clean_joined, nb::arg(), or_none);
  nb::class_<Planned<MinorCycle>>(module, "MinorCycle")
      .def("__init__", plan_cycle)
      .def("run", cycle, nb::arg(), or_none, or_none, or_none);
}

}  // namespace calotype::python
