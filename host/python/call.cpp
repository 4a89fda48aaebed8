#include "host/python/call.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <pthread.h>

#include <algorithm>
#include <utility>

#include "calotype/interop/dlpack.hpp"

namespace calotype::python {
namespace {

using namespace nb::literals;

/// Taking the GIL can cost Python's whole switch interval, so a run asks for signals only so often.
constexpr std::chrono::milliseconds signal_interval{50};

int forks = 0;
/// Never destroyed: a forked child has none of the threads that its parent's contexts would join.
auto* const inherited = new std::vector<Context>;
thread_local const SharedContext* reporting_for = nullptr;

/// A function of calotype._arrays, for the life of the process.
nb::handle array_helper(const char* name) {
  return nb::object(nb::module_::import_("calotype._arrays").attr(name)).release();
}

/// Not any falsy value: a callback may end in a call that happens to give 0.
bool is_false(const nb::object& answer) {
  static const nb::handle numpys =
      nb::object(nb::module_::import_("numpy").attr("False_")).release();
  return answer.ptr() == Py_False || answer.is(numpys);
}

/// A reference that any thread may drop.
std::shared_ptr<void> share(nb::object object) {
  return {object.release().ptr(), [](PyObject* held) {
            if (!nb::is_alive()) return;
            const nb::gil_scoped_acquire acquired;
            Py_XDECREF(held);
          }};
}

/// The capsule stays unconsumed, so it frees the tensor when it is itself dropped.
View view_of(nb::handle capsule) {
  // DLManagedTensorVersioned, which headers before 1.0 lack. Only it carries read-only arrays.
  struct Versioned {
    std::uint32_t major, minor;
    void* manager;
    void (*deleter)(Versioned*);
    std::uint64_t flags;
    DLTensor tensor;
  };
  constexpr const char* versioned_name = "dltensor_versioned";
  const bool versioned = PyCapsule_IsValid(capsule.ptr(), versioned_name) != 0;
  void* held = PyCapsule_GetPointer(capsule.ptr(), versioned ? versioned_name : "dltensor");
  if (held == nullptr) throw nb::python_error();
  DLTensor tensor = versioned ? static_cast<Versioned*>(held)->tensor
                              : static_cast<DLManagedTensor*>(held)->dl_tensor;
  constexpr std::uint8_t boolean_code = 6;
  if (tensor.dtype.code == boolean_code) tensor.dtype.code = kDLUInt;
  if (tensor.ndim == 0) throw nb::value_error("an array must have at least one axis");
  const View view = from_dlpack(tensor);

  // CuPy divides a negative stride in bytes as an unsigned number. This restores its sign.
  Dims strides = view.strides();
  const auto element = static_cast<std::int64_t>(size_of(view.type()));
  for (int axis = 0; axis < view.rank(); ++axis) {
    const std::uint64_t bytes = static_cast<std::uint64_t>(strides[axis]) * element;
    strides[axis] = static_cast<std::int64_t>(bytes) / element;
  }
  return {view.data(), view.type(), view.shape(), strides, view.location()};
}

/// A result on its way to another library.
struct Exported {
  Array array;
  std::shared_ptr<GpuStream> stream;  ///< Null for a host array.
  /// `owner` keeps the consumer's stream alive: it is asked about its work when the result is
  /// dropped.
  nb::object capsule(std::optional<std::intptr_t> consumer, nb::object owner) const {
    const std::shared_ptr<void> consumer_owner =
        owner.is_none() ? nullptr : share(std::move(owner));
    DLManagedTensor* tensor = to_dlpack(
        stream ? stream->lend(array, consumer.value_or(GpuStream::legacy), consumer_owner) : array);
    return nb::steal(PyCapsule_New(tensor, "dltensor", [](PyObject* self) {
      if (PyCapsule_IsValid(self, "dltensor") == 0) return;  // A consumer has taken it over.
      auto* unused = static_cast<DLManagedTensor*>(PyCapsule_GetPointer(self, "dltensor"));
      unused->deleter(unused);
    }));
  }
};

void bind_exported(nb::module_& module) {
  nb::class_<Exported>(module, "Exported")
      .def_prop_ro("gpu", [](const Exported& self) { return self.array.location().gpu; })
      .def("capsule", &Exported::capsule, nb::arg().none(), nb::arg().none())
      .def("__dlpack_device__",
           [](const Exported& self) {
             const int gpu = self.array.location().gpu;
             return nb::make_tuple(int{gpu < 0 ? kDLCPU : kDLCUDA}, std::max(gpu, 0));
           })
      .def(
          "__dlpack__",
          [](const Exported& self, std::optional<std::intptr_t> stream, const nb::kwargs&) {
            return self.capsule(stream, nb::none());
          },
          "stream"_a = nb::none(), "hints"_a);
}

}  // namespace

SharedContext::SharedContext(const Device& device) : context(device), forks_before(forks) {
  if (!device.location.is_host()) stream = std::make_shared<GpuStream>(context);
}

SharedContext::~SharedContext() {
  if (forks != forks_before) inherited->push_back(context);
}

Call::Call(SharedContext& shared, nb::handle progress)
    : shared_(shared),
      turn_(shared.turn, std::defer_lock),
      callback_(progress),
      progress_([this](double done) { return report(done); }),
      signals_checked_(std::chrono::steady_clock::now()),
      inputs_(nb::list()) {
  if (shared.forks_before != forks) throw std::runtime_error("the context is a parent process's");
  if (reporting_for == &shared || shared.caller == std::this_thread::get_id()) {
    throw std::runtime_error("a progress callback cannot use the context that calls it");
  }
  if (!turn_.try_lock()) {
    const nb::gil_scoped_release released;
    turn_.lock();
  }
  if (!shared.stream_object.is_valid()) shared.stream_object = nb::cast(shared.stream);
  shared.caller = std::this_thread::get_id();
}

Call::~Call() {
  try {
    if (shared_.stream)
      shared_.stream->end_call(has_gpu_input_ ? share(std::move(inputs_)) : nullptr);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next call reports a failed device
  }
  shared_.dropped_plans.clear();
  shared_.caller = {};
}

View Call::view(nb::handle array) {
  if (array.is_none()) return {};
  static const nb::handle lender_for = array_helper("lender_for");
  static const nb::handle adopter_for = array_helper("adopter_for");
  const nb::object capsule = lender_for(array.type())(array, shared_.stream_object);
  nb::borrow<nb::list>(inputs_).append(capsule);
  const View input = view_of(capsule);
  has_gpu_input_ = has_gpu_input_ || !input.location().is_host();
  if (!adopt_.is_valid()) {
    adopt_ = adopter_for(array);
    first_location_ = input.location();
  }
  return input;
}

nb::object Call::give(const Array& result) {
  if (result.rank() == 0) return nb::none();
  const bool on_host = result.location().is_host();
  const bool as_numpy = !adopt_.is_valid() || adopt_.is_none();
  if (on_host && (as_numpy || !first_location_.is_host())) return to_numpy(result);
  const nb::object exported = nb::cast(Exported{result, on_host ? nullptr : shared_.stream});
  return as_numpy ? exported : adopt_(exported);
}

bool Call::report(double done) {
  if (callback_.is_none()) {
    // Only the caller can be Python's main thread, which is the one that handles signals.
    if (shared_.caller != std::this_thread::get_id()) return !raised_;
    const auto now = std::chrono::steady_clock::now();
    if (now - signals_checked_ < signal_interval) return !raised_;
    signals_checked_ = now;
  }
  const nb::gil_scoped_acquire acquired;
  const SharedContext* const outer = std::exchange(reporting_for, &shared_);
  bool goes_on = !raised_;
  try {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    exit_guard_.check();
    if (goes_on && !callback_.is_none()) goes_on = !is_false(callback_(done));
  } catch (...) {
    raised_ = std::current_exception();
    goes_on = false;
  }
  reporting_for = outer;
  return goes_on;
}

nb::object to_numpy(const Array& array) {
  if (array.rank() == 0) return nb::none();
  std::array<std::size_t, Dims::max_rank> shape{};
  std::ranges::copy(array.shape(), shape.begin());
  const detail::ElementType element = detail::element_type_of(array.type());
  const nb::dlpack::dtype type{static_cast<std::uint8_t>(element.code),
                               static_cast<std::uint8_t>(element.bits), 1};
  const nb::capsule owner(new Array(array),
                          [](void* held) noexcept { delete static_cast<Array*>(held); });
  static std::int64_t no_data = 0;  // NumPy wants an address even for no elements.
  return nb::ndarray<nb::numpy>(array.empty() ? &no_data : array.data(), array.rank(), shape.data(),
                                owner, array.strides().begin(), type)
      .cast(nb::rv_policy::reference);
}

std::vector<double> doubles_of(nb::handle array) {
  static const nb::handle lend_doubles = array_helper("lend_doubles");
  const nb::object capsule = lend_doubles(array);
  const std::span<const double> values = view_of(capsule).span<const double>();
  return {values.begin(), values.end()};
}

void bind_contexts_and_arrays(nb::module_& module) {
  pthread_atfork(nullptr, nullptr, [] { ++forks; });
  bind_exported(module);

  nb::class_<GpuStream>(module, "GpuStream")
      .def_prop_ro("gpu", &GpuStream::gpu)
      .def_prop_ro("handle", &GpuStream::handle)
      .def("follow", &GpuStream::follow);

  const auto settle = [](SharedContext& self, bool trim) {
    Call call(self);
    call.run([&] {
      self.context.synchronize();
      if (trim) self.context.trim();
      return true;
    });
  };
  nb::class_<SharedContext>(module, "Context")
      .def("__init__",
           [](SharedContext* self, const std::string& name, int threads) {
             Device device = Device::parse(name);
             device.threads = threads;
             const ExitGuard guard;
             const nb::gil_scoped_release released;
             new (self) SharedContext(device);
           })
      .def_prop_ro("name", [](const SharedContext& self) { return self.context.device().name(); })
      .def_prop_ro("threads",
                   [](const SharedContext& self) { return self.context.device().threads; })
      .def_prop_ro("is_busy",
                   [](const SharedContext& self) { return self.caller != std::thread::id(); })
      .def("synchronize", [=](SharedContext& self) { settle(self, false); })
      .def("trim", [=](SharedContext& self) { settle(self, true); });
}

}  // namespace calotype::python
