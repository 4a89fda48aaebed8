#include "host/python/gpu_stream.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "calotype/error.hpp"

#if CALOTYPE_HAS_CUDA
#include <cuda_runtime_api.h>

#include "runtime/cuda/check.hpp"
#include "runtime/engine.hpp"
#endif

namespace calotype::python {

GpuStream::~GpuStream() {
  try {
    if (!held_.empty()) context_.synchronize();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a failed device reads nothing more
  }
}

std::intptr_t GpuStream::handle() const {
  return std::bit_cast<std::intptr_t>(context_.device().stream.value_or(nullptr));
}

Array GpuStream::lend(const Array& result, std::intptr_t consumer, Owner consumer_owner) {
  if (consumer != follower_ && needs_event(consumer)) wait(consumer, end_of_run());
  follower_ = consumer;
  const auto drop = [self = shared_from_this()](Loan* loan) {
    const std::unique_ptr<Loan> owned(loan);
    const std::scoped_lock lock(self->dropped_mutex_);
    self->dropped_.push_back(std::move(*loan));
  };
  return {result, Owner(new Loan{result.owner(), consumer, std::move(consumer_owner)}, drop)};
}

void GpuStream::before_run() {
  std::vector<Loan> loans;
  {
    const std::scoped_lock lock(dropped_mutex_);
    loans.swap(dropped_);
  }
  for (const Loan& loan : loans) follow(loan.consumer);
  std::vector<std::intptr_t> others = std::exchange(awaited_, {});
  std::ranges::sort(others);
  others.erase(std::ranges::unique(others).begin(), others.end());
  for (const std::intptr_t other : others) {
    if (!needs_event(other)) continue;
    if (!ordering_event_) ordering_event_ = make_event();
    record(ordering_event_, other);
    wait(handle(), ordering_event_);
  }
}

void GpuStream::after_run() {
  follower_ = handle();
  if (end_of_run_.use_count() == 1) spare_event_ = end_of_run_;
  end_of_run_.reset();
}

void GpuStream::end_call(Owner inputs) {
  awaited_.clear();
  while (!held_.empty() && has_passed(held_.front().event)) {
    spare_event_ = std::move(held_.front().event);
    held_.pop_front();
  }
  if (inputs) held_.push_back({end_of_run(), std::move(inputs)});
}

bool GpuStream::needs_event(std::intptr_t other) const {
  constexpr std::intptr_t unordered = -1;
  // A context's own stream is a blocking one, which CUDA itself orders with the legacy stream.
  return other != handle() && other != legacy && other != unordered;
}

const GpuStream::Owner& GpuStream::end_of_run() {
  if (!end_of_run_) {
    end_of_run_ = spare_event_ ? std::move(spare_event_) : make_event();
    record(end_of_run_, handle());
  }
  return end_of_run_;
}

#if CALOTYPE_HAS_CUDA

GpuStream::Owner GpuStream::make_event() const {
  const Engine::Scope scope(context_.engine());
  cudaEvent_t event = nullptr;
  check_cuda(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "making an event");
  return {event, [this](cudaEvent_t made) {
            try {
              const Engine::Scope owner(context_.engine());
              cudaEventDestroy(made);
            } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the driver has shut down
            }
          }};
}

// DLPack's 2 is also CUDA's handle for the per-thread default stream.
void GpuStream::record(const Owner& event, std::intptr_t stream) const {
  const Engine::Scope scope(context_.engine());
  check_cuda(
      cudaEventRecord(static_cast<cudaEvent_t>(event.get()), std::bit_cast<cudaStream_t>(stream)),
      "recording an event");
}

void GpuStream::wait(std::intptr_t stream, const Owner& event) const {
  const Engine::Scope scope(context_.engine());
  check_cuda(cudaStreamWaitEvent(std::bit_cast<cudaStream_t>(stream),
                                 static_cast<cudaEvent_t>(event.get())),
             "ordering streams");
}

bool GpuStream::has_passed(const Owner& event) const {
  const Engine::Scope scope(context_.engine());
  return cudaEventQuery(static_cast<cudaEvent_t>(event.get())) != cudaErrorNotReady;
}

#else

void GpuStream::wait(std::intptr_t, const Owner&) const {}
GpuStream::Owner GpuStream::make_event() const { return {}; }
void GpuStream::record(const Owner&, std::intptr_t) const {}
bool GpuStream::has_passed(const Owner&) const { return true; }

#endif

}  // namespace calotype::python
