// calotype._core: errors, options, reports, image files, and the list of pipelines.
#include <nanobind/stl/variant.h>

#include <unordered_map>

#include "host/io/fits/file.hpp"
#include "host/io/image.hpp"
#include "host/io/image_stack.hpp"
#include "host/python/binding.hpp"
#include "runtime/fail.hpp"

namespace calotype::python {
namespace {

PyObject* exception_for(Error::Kind kind) {
  switch (kind) {
    case Error::Kind::invalid_option:
    case Error::Kind::invalid_input:
      return PyExc_ValueError;
    case Error::Kind::io:
      return PyExc_OSError;
    case Error::Kind::out_of_memory:
      return PyExc_MemoryError;
    default:
      return PyExc_RuntimeError;
  }
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    // A message may quote a file's name, which need not be UTF-8.
    const nb::object message = nb::steal(PyUnicode_DecodeFSDefault(error.what()));
    PyErr_SetObject(exception_for(error.kind()), message.ptr());
  }
}

template <class T>
nb::dict to_dict(const std::vector<Report::Entry<T>>& entries) {
  nb::dict values;
  for (const auto& [name, value] : entries) values[nb::str(name.data(), name.size())] = value;
  return values;
}

nb::object describe_machine() {
  const Capabilities found = without_gil([] { return capabilities(); });
  nb::list gpus;
  for (const GpuInfo& gpu : found.gpus) gpus.append(gpu.name);
  return record("Capabilities", found.cpu_name, found.cpu_profile, found.threads,
                found.built_with_cuda, gpus, found.why_no_gpu);
}

Array read_any_image(const std::filesystem::path& path, std::int64_t plane) {
  const auto require_among = [&](std::int64_t planes) {
    if (plane >= 0 && plane < planes) return;
    fail(Error::Kind::invalid_input, "{}: it has {} planes, and none is number {}", path.string(),
         planes, plane);
  };
  if (!io::fits::has_fits_extension(path)) {
    const std::vector<std::uint64_t> pages = io::list_pages(path);
    require_among(std::max<std::int64_t>(std::ssize(pages), 1));
    return pages.empty() ? io::read_image(path) : io::read_page(path, pages[plane]);
  }
  const io::fits::File file(path);
  const io::fits::Hdu& image = file.image();
  require_among(image.planes());
  ThreadPool threads(available_threads());
  return file.read_plane(image, plane, threads);
}

}  // namespace

nb::object attribute(nb::handle object, const char* name) {
  static std::unordered_map<const char*, nb::handle> strings;
  nb::handle& string = strings[name];
  if (!string.is_valid()) string = PyUnicode_InternFromString(name);
  return object.attr(string);
}

nb::object record_class(const char* name) {
  static const nb::handle records = nb::module_::import_("calotype.records").release();
  return attribute(records, name);
}

void require_record(nb::handle object, const char* name, const char* what) {
  if (nb::isinstance(object, record_class(name))) return;
  throw nb::type_error(
      fmt::format("{} must be a {}, not {}", what, name, nb::inst_name(object).c_str()).c_str());
}

nb::object to_python(const Report& report) {
  return record("Report", to_dict(report.counts), to_dict(report.seconds), to_dict(report.figures),
                to_dict(report.words), report.warnings);
}

nb::list to_python(const std::vector<Option>& options) {
  nb::list rows;
  for (const Option& option : options) {
    rows.append(nb::make_tuple(option.name(), option.value(), option.allowed(), option.help()));
  }
  return rows;
}

void set_options(const std::vector<Option>& options, const nb::dict& texts) {
  for (const auto [key, text] : texts) {
    const auto name = nb::cast<std::string_view>(key);
    for (const Option& option : options) {
      if (option.name() == name) option.set(nb::cast<std::string_view>(text));
    }
  }
}

}  // namespace calotype::python

NB_MODULE(_core, module) {  // NOLINT: the macro's own names
  using namespace calotype::python;
  nb::set_leak_warnings(false);  // Results may rightly outlive the interpreter's last collection.
  nb::register_exception_translator(translate);
  module.attr("version") = calotype::capabilities(false).version;
  module.attr("describers") = nb::dict();
  module.def("capabilities", describe_machine);
  module.def("read_image", [](const nb::bytes& path, std::int64_t plane) {
    const std::string name = path.c_str();
    return to_numpy(without_gil([&] { return read_any_image(name, plane); }));
  });
  module.def("read_mask", [](const nb::bytes& path) {
    const std::string name = path.c_str();
    return to_numpy(without_gil([&] { return calotype::io::read_mask(name); }));
  });
  ExitGuard::install();
  bind_contexts_and_arrays(module);
  bind_edges(module);
  bind_convolve(module);
  bind_clean(module);
  bind_dic(module);
  bind_lines(module);
}
