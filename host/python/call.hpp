// One call from Python into a pipeline: the lock, the GIL, Ctrl-C, and arrays in both directions.
#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "calotype/context.hpp"
#include "calotype/error.hpp"

#include "host/python/gpu_stream.hpp"
#include "host/python/interpreter_exit.hpp"

namespace calotype::python {

namespace nb = nanobind;

/// A context that Python's threads take turns at. The GIL guards all but `turn`.
struct SharedContext {
  explicit SharedContext(const Device& device);
  SharedContext(const SharedContext&) = delete;
  SharedContext& operator=(const SharedContext&) = delete;
  ~SharedContext();

  Context context;
  std::shared_ptr<GpuStream> stream;  ///< Null on the CPU.
  nb::object stream_object;           ///< The same, for Python.
  int forks_before;
  std::mutex turn;
  std::thread::id caller;  ///< None between calls.
  /// Plans that Python dropped during a call, to be destroyed after it.
  std::vector<std::shared_ptr<void>> dropped_plans;
};

class Call {
 public:
  /// Waits for its turn. `progress` is None or a callable.
  explicit Call(SharedContext& shared, nb::handle progress = nb::none());
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  /// An input, valid until the call's work is done; empty for None. Results take the kind of the
  /// first input.
  View view(nb::handle array);
  /// None for an array that the run did not make.
  nb::object give(const Array& result);

  /// Asks the caller's callback, and cancels on Ctrl-C.
  const Progress& progress() const { return progress_; }

  /// Runs `work` without the GIL.
  template <class Work>
  auto run(const Work& work) {
    std::optional<decltype(work())> result;
    if (shared_.stream) shared_.stream->before_run();
    try {
      const nb::gil_scoped_release released;
      result.emplace(work());
    } catch (const std::exception&) {
      if (!raised_) raised_ = std::current_exception();
    }
    if (shared_.stream) shared_.stream->after_run();
    if (!result || raised_) std::rethrow_exception(raised_);
    return std::move(*result);
  }

 private:
  bool report(double done);

  ExitGuard exit_guard_;
  SharedContext& shared_;
  std::unique_lock<std::mutex> turn_;
  nb::handle callback_;
  Progress progress_;
  std::chrono::steady_clock::time_point signals_checked_;
  std::exception_ptr raised_;
  nb::object inputs_;
  nb::object adopt_;  // Makes the first input's kind of array from a DLPack object. None for NumPy.
  Location first_location_;
  bool has_gpu_input_ = false;
};

/// A NumPy array that shares a host array's memory.
nb::object to_numpy(const Array& array);
/// A packed copy of a host array of doubles.
std::vector<double> doubles_of(nb::handle array);

/// A copy, as a NumPy array.
template <class T>
nb::object to_numpy(const std::vector<T>& values, const Dims& shape) {
  const auto copy = std::make_shared<std::vector<T>>(values);
  return to_numpy(Array(View(copy->data(), shape), copy));
}

/// A copy with rows of that length, or with one axis for 0.
template <class T>
nb::object to_table(const std::vector<T>& values, std::int64_t columns = 0) {
  const std::int64_t size = std::ssize(values);
  return to_numpy(values, columns > 0 ? Dims{size / columns, columns} : Dims{size});
}

void bind_contexts_and_arrays(nb::module_& module);

}  // namespace calotype::python
