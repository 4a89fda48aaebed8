#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/gpu.hpp"
#include "runtime/stopwatch.hpp"

namespace calotype {

/// Adds up the time spent in each kernel of the table, for `bench` and the tuner. Off by default.
class KernelClock {
 public:
  struct Total {
    double seconds = 0;  ///< On the CPU, summed over the threads that made the calls.
    std::set<std::string> variants;
  };

  /// Charges its own lifetime, or the work queued on the stream during it, to a kernel.
  class Span {
   public:
    Span(KernelClock& clock, std::string_view kernel, std::string_view variant);
    Span(const Span&) = delete;
    Span& operator=(const Span&) = delete;
    ~Span();

   private:
    KernelClock& clock_;
    std::string_view kernel_;
    std::string_view variant_;
    std::optional<Stopwatch> watch_;
    std::shared_ptr<void> begin_;
  };

  explicit KernelClock(Gpu* gpu) : gpu_(gpu) {}

  void start() { running_ = true; }
  /// Stops the clock, and hands over what it has gathered since `start`.
  std::map<std::string, Total> stop();

 private:
  struct Call {
    std::string_view kernel;
    std::string_view variant;
    double seconds;
    std::shared_ptr<void> begin;
    std::shared_ptr<void> end;
  };

  Gpu* gpu_;
  bool running_ = false;
  std::mutex mutex_;
  std::vector<Call> calls_;
};

}  // namespace calotype
