// Python ends a daemon thread by unwinding it wherever it takes the GIL, which C++ frames do not
// survive. So the exit first waits for calls on other threads, and turns them into SystemExit.
#pragma once

#include <nanobind/nanobind.h>

namespace calotype::python {

/// Lasts as long as a call. It is made and destroyed with the GIL.
class ExitGuard {
 public:
  ExitGuard();
  ExitGuard(const ExitGuard&) = delete;
  ExitGuard& operator=(const ExitGuard&) = delete;
  ~ExitGuard();

  /// Raises SystemExit if another thread is ending the interpreter.
  void check() const;

  /// Once, when the module loads.
  static void install();

 private:
  unsigned long thread_ = PyThread_get_thread_ident();
};

}  // namespace calotype::python
