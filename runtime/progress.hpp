#pragma once

#include <cstdint>
#include <mutex>

#include "calotype/context.hpp"
#include "calotype/error.hpp"

namespace calotype {

/// Throws Error::Kind::cancelled if the callback says so.
inline void report_progress(const Progress& progress, double done) {
  if (progress && !progress(done)) throw Error(Error::Kind::cancelled, "the run was cancelled");
}

/// The progress of a stage that takes the run from `begin` to `end`. It refers to `whole`.
inline Progress part_of(const Progress& whole, double begin, double end) {
  if (!whole) return {};
  return [&whole, begin, end](double done) { return whole(begin + done * (end - begin)); };
}

/// Counts the steps of a run for its progress callback, from any thread.
class ProgressCounter {
 public:
  ProgressCounter(const Progress& progress, std::int64_t steps)
      : progress_(progress), steps_(steps) {}

  /// Once the callback has cancelled, every step throws.
  void step() {
    if (!progress_) return;
    const std::scoped_lock lock(mutex_);
    report_progress([this](double done) { return goes_on_ = goes_on_ && progress_(done); },
                    static_cast<double>(++done_) / steps_);
  }

 private:
  const Progress& progress_;
  std::int64_t steps_;
  std::int64_t done_ = 0;
  bool goes_on_ = true;
  std::mutex mutex_;
};

}  // namespace calotype
