#pragma once

#include <cstdint>
#include <mutex>

#include "calotype/context.hpp"
#include "calotype/error.hpp"

namespace calotype {

/// Counts the steps of a run for its progress callback, from any thread.
class ProgressCounter {
 public:
  ProgressCounter(const Progress& progress, std::int64_t steps)
      : progress_(progress), steps_(steps) {}

  /// Throws Error::Kind::cancelled if the callback says so.
  void step() {
    if (!progress_) return;
    const std::scoped_lock lock(mutex_);
    cancelled_ = cancelled_ || !progress_(static_cast<double>(++done_) / steps_);
    if (cancelled_) throw Error(Error::Kind::cancelled, "the run was cancelled");
  }

 private:
  const Progress& progress_;
  std::int64_t steps_;
  std::int64_t done_ = 0;
  bool cancelled_ = false;
  std::mutex mutex_;
};

}  // namespace calotype
