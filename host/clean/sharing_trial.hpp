#pragma once

#include "runtime/stopwatch.hpp"

namespace calotype::clean {

/// Whether threads should share a loop's iterations. What their meeting costs depends on where the
/// system has put them, so now and then it times the other way, and keeps the faster.
class SharingTrial {
 public:
  /// Once before each iteration.
  bool shares_next() {
    const int phase = iteration_++ % period;
    if (phase == 0) watch_.lap();
    if (phase == timed) {
      usual_seconds_ = watch_.lap();
      shares_ = !shares_;
    }
    if (phase == timed + settling) watch_.lap();
    if (phase == 2 * timed + settling && watch_.lap() > usual_seconds_) shares_ = !shares_;
    return shares_;
  }

 private:
  static constexpr int period = 512;
  static constexpr int timed = 16;
  /// For threads to wake, and the caches to follow.
  static constexpr int settling = 16;

  int iteration_ = period - settling;
  bool shares_ = true;
  double usual_seconds_ = 0;
  Stopwatch watch_;
};

}  // namespace calotype::clean
