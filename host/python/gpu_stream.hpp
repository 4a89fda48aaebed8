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

  explicit GpuStream(Context context) : context_(std::move(context)) {}
  GpuStream(const GpuStream&) = delete;
  GpuStream& operator=(const GpuStream&) = delete;
  ~GpuStream();

  int gpu() const { return context_.device().location.gpu; }
  std::intptr_t handle() const;
  /// Later work here comes after what is now queued on the `producer`.
  void follow(std::intptr_t producer) { order(producer, handle()); }
  /// After a run: no other stream follows its work yet.
  void note_new_work() { follower_ = handle(); }

  /// A result for work on the `consumer`. Once dropped, its memory waits for `take_back`.
  Array lend(const Array& result, std::intptr_t consumer, Owner consumer_owner);
  /// Returns dropped results to the pool, behind the work that their consumers have queued.
  void take_back();

  /// Keeps inputs alive until the work now queued is done.
  void hold(Owner inputs);
  void release_finished();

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

  void order(std::intptr_t earlier, std::intptr_t later);
  Owner make_event() const;
  void record(const Owner& event, std::intptr_t stream) const;
  bool has_passed(const Owner& event) const;

  Context context_;
  std::intptr_t follower_ = 0;  // The last consumer, so that a run's results share one wait.
  Owner ordering_event_;
  Owner spare_event_;
  std::deque<Held> held_;
  std::mutex dropped_mutex_;  // Any thread may drop a result, with or without the GIL.
  std::vector<Loan> dropped_;
};

}  // namespace calotype::python
