// What the five pipelines' bindings share. Their Python face is the package beside this file.
#pragma once

#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "calotype/option.hpp"
#include "calotype/report.hpp"

#include "host/python/call.hpp"

namespace calotype::python {

/// Marks an argument that may be None.
inline const auto or_none = nb::arg().none();

/// The attribute of that name, which must be a literal: its Python string is made once.
nb::object attribute(nb::handle object, const char* name);

/// A class of calotype.records.
nb::object record_class(const char* name);

/// An instance of one, from its fields in their order.
template <class... Fields>
nb::object record(const char* name, Fields&&... fields) {
  return record_class(name)(std::forward<Fields>(fields)...);
}

/// Raises TypeError, naming `what`, unless the object is an instance of that class.
void require_record(nb::handle object, const char* name, const char* what);

template <class T>
T field(nb::handle record, const char* name) {
  const nb::object held = attribute(record, name);
  T value{};
  if (!nb::try_cast(held, value)) {
    throw nb::type_error((std::string(name) + " cannot be " + nb::repr(held).c_str()).c_str());
  }
  return value;
}

nb::object to_python(const Report& report);

/// A (name, default, allowed values, help) for each option.
nb::list to_python(const std::vector<Option>& options);
void set_options(const std::vector<Option>& options, const nb::dict& texts);

template <class Options>
Options options_from(const nb::dict& texts) {
  Options options;
  set_options(describe(options), texts);
  return options;
}

/// Enters the options in the module's table, as a function that checks values and describes them.
template <class Options>
void bind_options(nb::module_& module, const char* name) {
  module.attr("describers")[name] = nb::cpp_function([](const nb::dict& texts) {
    auto options = options_from<Options>(texts);
    return to_python(describe(options));
  });
}

/// A pipeline with the context that it was planned on.
template <class Pipeline>
class Planned {
 public:
  template <class... Arguments>
  Planned(Call& call, SharedContext& shared, const Arguments&... arguments)
      : shared_(shared), owner_(nb::find(shared)), pipeline_(call.run([&] {
          return std::make_shared<Pipeline>(shared.context, arguments...);
        })) {}
  Planned(const Planned&) = delete;
  Planned& operator=(const Planned&) = delete;
  ~Planned() {
    if (shared_.caller != std::thread::id()) shared_.dropped_plans.push_back(std::move(pipeline_));
  }

  SharedContext& shared() const { return shared_; }
  Pipeline* operator->() const { return pipeline_.get(); }

 private:
  SharedContext& shared_;
  nb::object owner_;
  std::shared_ptr<Pipeline> pipeline_;
};

/// For a pipeline that is planned from its options alone.
template <class Pipeline, class Options>
nb::class_<Planned<Pipeline>> bind_pipeline(nb::module_& module, const char* name,
                                            const char* options_name) {
  bind_options<Options>(module, options_name);
  nb::class_<Planned<Pipeline>> bound(module, name);
  bound.def("__init__", [](Planned<Pipeline>* self, SharedContext& shared, const nb::dict& texts) {
    Call call(shared);
    new (self) Planned<Pipeline>(call, shared, options_from<Options>(texts));
  });
  return bound;
}

/// For work that needs no context, such as reading a file.
template <class Read>
auto without_gil(const Read& read) {
  const ExitGuard guard;
  const nb::gil_scoped_release released;
  return read();
}

void bind_edges(nb::module_& module);
void bind_convolve(nb::module_& module);
void bind_clean(nb::module_& module);
void bind_dic(nb::module_& module);
void bind_lines(nb::module_& module);

}  // namespace calotype::python
