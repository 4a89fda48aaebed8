#pragma once

#include <atomic>
#include <chrono>

namespace calotype {

/// Waits until `done(value)` holds, and returns that value. Whoever changes the value must notify.
/// It spins first: the stages of a small image are shorter than a sleeping thread's wake-up.
template <class T, class Predicate>
T spin_wait(const std::atomic<T>& value, Predicate done) {
  constexpr std::chrono::microseconds patience{200};
  T seen = value.load();
  if (done(seen)) return seen;
  const auto give_up = std::chrono::steady_clock::now() + patience;
  while (!done(seen)) {
    if (std::chrono::steady_clock::now() > give_up) value.wait(seen);
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
    seen = value.load();
  }
  return seen;
}

}  // namespace calotype
