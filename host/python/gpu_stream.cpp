#include "host/python/gpu_stream.hpp"

#include <bit>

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
  if (consumer != follower_) order(handle(), consumer);
  follower_ = consumer;
  const auto drop = [self = shared_from_this()](Loan* loan) {
    const std::unique_ptr<Loan> owned(loan);
    const std::scoped_lock lock(self->dropped_mutex_);
    self->dropped_.push_back(std::move(*loan));
  };
  return {result, Owner(new Loan{result.owner(), consumer, std::move(consumer_owner)}, drop)};
}

void GpuStream::take_back() {
  std::vector<Loan> loans;
  {
    const std::scoped_lock lock(dropped_mutex_);
    loans.swap(dropped_);
  }
  for (std::size_t index = 0; index < loans.size(); ++index) {
    const std::intptr_t consumer = loans[index].consumer;
    if (index == 0 || consumer != loans[index - 1].consumer) follow(consumer);
  }
}

void GpuStream::hold(Owner inputs) {
  Owner event = spare_event_ ? std::move(spare_event_) : make_event();
  record(event, handle());
  held_.push_back({std::move(event), std::move(inputs)});
}

void GpuStream::release_finished() {
  while (!held_.empty() && has_passed(held_.front().event)) {
    spare_event_ = std::move(held_.front().event);
    held_.pop_front();
  }
}

#if CALOTYPE_HAS_CUDA

// DLPack's 1 and 2 are also CUDA's handles for the legacy and the per-thread default stream.
void GpuStream::order(std::intptr_t earlier, std::intptr_t later) {
  constexpr std::intptr_t unordered = -1;
  if (earlier == later || earlier == unordered || later == unordered) return;
  if (!ordering_event_) ordering_event_ = make_event();
  record(ordering_event_, earlier);
  const Engine::Scope scope(context_.engine());
  auto* const event = static_cast<cudaEvent_t>(ordering_event_.get());
  check_cuda(cudaStreamWaitEvent(std::bit_cast<cudaStream_t>(later), event), "ordering streams");
}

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

void GpuStream::record(const Owner& event, std::intptr_t stream) const {
  const Engine::Scope scope(context_.engine());
  check_cuda(
      cudaEventRecord(static_cast<cudaEvent_t>(event.get()), std::bit_cast<cudaStream_t>(stream)),
      "recording an event");
}

bool GpuStream::has_passed(const Owner& event) const {
  const Engine::Scope scope(context_.engine());
  return cudaEventQuery(static_cast<cudaEvent_t>(event.get())) != cudaErrorNotReady;
}

#else

void GpuStream::order(std::intptr_t, std::intptr_t) {}
GpuStream::Owner GpuStream::make_event() const { return {}; }
void GpuStream::record(const Owner&, std::intptr_t) const {}
bool GpuStream::has_passed(const Owner&) const { return true; }

#endif

}  // namespace calotype::python
