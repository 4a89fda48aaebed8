#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "calotype/context.hpp"

namespace calotype::python {

/// Orders a context's stream with other libraries' streams, and keeps memory out of reuse while
/// queued work needs it. Streams are numbered as in DLPack. The host never waits here.
/// Its callers hold the GIL.
class GpuStream : public std::enable_shared_from_this<GpuStream> {
 public:
  using Owner = std::shared_ptr<void>;
  static constexpr std::intptr_t legacy = 1;

  explicit GpuStream(Context context) : context_(std::move(context)) {}
  GpuStream(const GpuStream&) = delete;
  GpuStream& operator=(const GpuStream&) = delete;
  ~GpuStream();

  int gpu() const { return context_.device().location.gpu; }
  std::intptr_t handle() const;

  /// The call's run comes after what the `producer` has queued by then.
  void follow(std::intptr_t producer) { awaited_.push_back(producer); }
  /// Follows the producers, and returns dropped results to the pool, behind the work that their
  /// consumers have queued.
  void before_run();
  void after_run();
  /// A result for work on the `consumer`. Once dropped, its memory waits for the next run.
  Array lend(const Array& result, std::intptr_t consumer, Owner consumer_owner);
  /// Keeps the call's inputs, if any, alive until its run is done, and lets go of earlier ones.
  void end_call(Owner inputs);

 private:
  struct Loan {
    Owner memory;
    std::intptr_t consumer;
    Owner consumer_owner;
  };
  struct Held {
    Owner event;
    Owner inputs;
  };

  bool needs_event(std::intptr_t other) const;
  const Owner& end_of_run();
  Owner make_event() const;
  void record(const Owner& event, std::intptr_t stream) const;
  void wait(std::intptr_t stream, const Owner& event) const;
  bool has_passed(const Owner& event) const;

  Context context_;
  std::intptr_t follower_ = 0;  // The last consumer, so that a run's results share one wait.
  std::vector<std::intptr_t> awaited_;
  Owner end_of_run_;  // Recorded when it is first needed.
  Owner ordering_event_;
  Owner spare_event_;
  std::deque<Held> held_;
  std::mutex dropped_mutex_;  // Any thread may drop a result, with or without the GIL.
  std::vector<Loan> dropped_;
};

}  // namespace calotype::python
