// Convolution and subtraction, with their frames, kernel models and files.
#include "calotype/convolve.hpp"

#include "calotype/subtract.hpp"

#include "host/io/convolve/exposure.hpp"
#include "host/io/convolve/model_file.hpp"
#include "host/python/binding.hpp"

namespace calotype::python {
namespace {

MaskedView frame_of(Call& call, nb::handle frame) {
  if (!nb::isinstance(frame, record_class("MaskedImage"))) return {call.view(frame)};
  MaskedView view{call.view(attribute(frame, "image")), call.view(attribute(frame, "variance")),
                  call.view(attribute(frame, "mask")), field<std::int64_t>(frame, "x0"),
                  field<std::int64_t>(frame, "y0")};
  if (const nb::object planes = attribute(frame, "planes"); !planes.is_none()) {
    view.planes = {};
    for (const auto [name, bit] : nb::cast<nb::dict>(planes)) {
      view.planes.define(nb::cast<std::string_view>(name), nb::cast<int>(bit));
    }
  }
  return view;
}

/// A series of frames has one set of planes, and a copy of a dict needs no new strings.
nb::object planes_to_python(const MaskPlanes& planes) {
  static MaskPlanes last_planes;
  static nb::handle last_bits = nb::dict().release();
  if (planes != last_planes) {
    nb::dict bits;
    for (int bit = 0; bit < MaskPlanes::max_bits; ++bit) {
      if (!planes.name(bit).empty()) bits[planes.name(bit).c_str()] = bit;
    }
    std::exchange(last_bits, bits.release()).dec_ref();
    last_planes = planes;
  }
  return nb::steal(PyDict_Copy(last_bits.ptr()));
}

template <class... More>
nb::object give_frame(Call& call, const char* name, const MaskedImage& frame, const More&... more) {
  return record(name, call.give(frame.image), call.give(frame.variance), call.give(frame.mask),
                frame.x0, frame.y0, planes_to_python(frame.planes), more...);
}

nb::object terms_to_python(const SpatialTerms& terms) {
  const bool chebyshev = terms.kind == SpatialTerms::Kind::chebyshev;
  return record("SpatialTerms", terms.degree, chebyshev ? "chebyshev" : "polynomial", terms.x_min,
                terms.x_max, terms.y_min, terms.y_max);
}

nb::object kernel_to_python(const KernelModel& model) {
  return record("KernelModel", to_numpy(model.basis, {model.bases(), model.height, model.width}),
                to_table(model.coefficients, model.spatial.count()), terms_to_python(model.spatial),
                model.centre_x, model.centre_y);
}

KernelModel kernel_of(nb::handle model) {
  const nb::object terms = model.attr("spatial");
  const bool chebyshev = field<std::string>(terms, "kind") == "chebyshev";
  const auto shape = field<std::array<int, 3>>(model.attr("basis"), "shape");
  KernelModel kernel{shape[2],
                     shape[1],
                     doubles_of(model.attr("basis")),
                     doubles_of(model.attr("coefficients")),
                     {field<int>(terms, "degree"),
                      chebyshev ? SpatialTerms::Kind::chebyshev : SpatialTerms::Kind::polynomial,
                      field<double>(terms, "x_min"), field<double>(terms, "x_max"),
                      field<double>(terms, "y_min"), field<double>(terms, "y_max")},
                     field<std::optional<int>>(model, "centre_x"),
                     field<std::optional<int>>(model, "centre_y")};
  kernel.check();
  return kernel;
}

nb::object fit_to_python(const KernelFit& fit) {
  nb::list stamps;
  for (const Stamp& stamp : fit.stamps) {
    stamps.append(record("Stamp", stamp.x, stamp.y, stamp.radius, io::name_of(stamp.status),
                         stamp.flux_ratio, stamp.score));
  }
  return record("KernelFit", fit.convolved_science, kernel_to_python(fit.kernel),
                terms_to_python(fit.background_terms), to_table(fit.background), stamps);
}

void plan_convolver(Planned<Convolver>* self, SharedContext& shared, const nb::dict& texts,
                    nb::handle model) {
  Call call(shared);
  new (self)
      Planned<Convolver>(call, shared, kernel_of(model), options_from<ConvolveOptions>(texts));
}

nb::object convolve(Planned<Convolver>& self, nb::handle frame, nb::handle progress) {
  Call call(self.shared(), progress);
  const MaskedView input = frame_of(call, frame);
  const Convolved result = call.run([&] { return self->run(input, call.progress()); });
  return give_frame(call, "Convolved", result, to_python(result.report));
}

nb::object subtract(Planned<Subtractor>& self, nb::handle science_frame, nb::handle template_frame,
                    bool keep_matched, const std::vector<std::array<double, 2>>& stamps,
                    nb::handle progress) {
  Call call(self.shared(), progress);
  const MaskedView science = frame_of(call, science_frame);
  const MaskedView reference = frame_of(call, template_frame);
  SubtractExtras extras{keep_matched, {}, call.progress()};
  extras.stamps.reserve(stamps.size());
  for (const auto& [x, y] : stamps) extras.stamps.push_back({x, y});
  const Subtraction result = call.run([&] { return self->run(science, reference, extras); });
  return record("Subtraction", give_frame(call, "MaskedImage", result.difference),
                call.give(result.matched), fit_to_python(result.fit), to_python(result.report));
}

nb::tuple read_exposure(const nb::bytes& path, const std::string& hdu, std::optional<double> gain,
                        std::optional<double> read_noise, std::optional<double> saturation) {
  Option("gain", gain, io::gain_range, "").check();
  Option("read_noise", read_noise, io::level_range, "").check();
  Option("saturation", saturation, io::level_range, "").check();
  const io::ExposureSource source{
      .image = {path.c_str(), hdu}, .detector = {gain, read_noise}, .saturation = saturation};
  const io::Exposure frame = without_gil([&] {
    ThreadPool threads(available_threads());
    return io::read_exposure(source, threads);
  });
  return nb::make_tuple(
      record("MaskedImage", to_numpy(frame.image), to_numpy(frame.variance), to_numpy(frame.mask),
             frame.x0, frame.y0, frame.names_planes ? planes_to_python(frame.planes) : nb::none()),
      frame.warnings);
}

}  // namespace

void bind_convolve(nb::module_& module) {
  bind_options<ConvolveOptions>(module, "ConvolveOptions");
  nb::class_<Planned<Convolver>>(module, "Convolver")
      .def("__init__", plan_convolver)
      .def("run", convolve, nb::arg(), or_none);
  bind_pipeline<Subtractor, SubtractOptions>(module, "Subtractor", "SubtractOptions")
      .def("run", subtract, nb::arg(), nb::arg(), nb::arg(), nb::arg(), or_none);

  module.def("kernel_at", [](nb::handle model, double x, double y) {
    const KernelModel kernel = kernel_of(model);
    return to_table(kernel.at(x, y), kernel.width);
  });
  module.def("gaussian_kernel", [](int side, std::string_view list) {
    return kernel_to_python(KernelModel::gaussians(side, side, parse_gaussians(list)));
  });
  module.def("alard_lupton_kernel", [](int side, std::string_view list) {
    return kernel_to_python(KernelModel::alard_lupton(side, parse_modulated_gaussians(list)));
  });
  module.def("read_exposure", read_exposure, nb::arg(), nb::arg(), or_none, or_none, or_none);
  module.def("read_kernel_model", [](const nb::bytes& path) {
    return kernel_to_python(io::read_kernel_model(path.c_str()).kernel);
  });
}

}  // namespace calotype::python
