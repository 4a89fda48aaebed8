#include "host/python/interpreter_exit.hpp"

#include <pthread.h>

#include <chrono>
#include <optional>
#include <thread>

#include "runtime/stopwatch.hpp"

namespace calotype::python {
namespace {

namespace nb = nanobind;

/// A callback may never return.
constexpr double patience_seconds = 10;

// The GIL guards both.
int open_calls = 0;
std::optional<unsigned long> exiting_thread;

void wait_for_open_calls() {
  exiting_thread = PyThread_get_thread_ident();
  for (const Stopwatch watch; open_calls > 0 && watch.seconds() < patience_seconds;) {
    const nb::gil_scoped_release released;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace

ExitGuard::ExitGuard() {
  check();
  ++open_calls;
}

ExitGuard::~ExitGuard() { --open_calls; }

void ExitGuard::check() const {
  if (exiting_thread.value_or(thread_) == thread_) return;
  PyErr_SetNone(PyExc_SystemExit);
  throw nb::python_error();
}

void ExitGuard::install() {
  pthread_atfork(nullptr, nullptr, [] { open_calls = 0; });
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(wait_for_open_calls));
}

}  // namespace calotype::python
