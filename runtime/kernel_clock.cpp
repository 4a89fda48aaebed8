#include "runtime/kernel_clock.hpp"

#include <exception>
#include <utility>

namespace calotype {

KernelClock::Span::Span(KernelClock& clock, std::string_view kernel, std::string_view variant)
    : clock_(clock), kernel_(kernel), variant_(variant) {
  if (!clock.running_) return;
  if (clock.gpu_ != nullptr) begin_ = clock.gpu_->mark();
  watch_.emplace();
}

KernelClock::Span::~Span() {
  if (!watch_) return;
  try {
    Call call{kernel_, variant_, watch_->seconds(), begin_, begin_ ? clock_.gpu_->mark() : nullptr};
    const std::scoped_lock lock(clock_.mutex_);
    clock_.calls_.push_back(std::move(call));
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // The device or the heap has failed, which the next call reports.
  }
}

std::map<std::string, KernelClock::Total> KernelClock::stop() {
  running_ = false;
  std::map<std::string, Total> totals;
  for (const Call& call : std::exchange(calls_, {})) {
    Total& total = totals[std::string(call.kernel)];
    total.seconds +=
        call.begin ? gpu_->seconds_between(call.begin.get(), call.end.get()) : call.seconds;
    if (!call.variant.empty()) total.variants.emplace(call.variant);
  }
  return totals;
}

}  // namespace calotype
