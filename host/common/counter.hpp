#pragma once

#include "cuda/common/compaction_steps.hpp"
#include "host/common/executor.hpp"

namespace calotype {

/// A counter on the device, from 0, for count_up (cuda/common/atomics.hpp).
class Counter {
 public:
  explicit Counter(const Executor& executor) : executor_(&executor), word_(executor.engine(), 1) {
    executor.for_each(1, Clear<std::uint64_t>{word_.data()});
  }

  std::uint64_t* get() const { return word_.data(); }
  /// Waits for the stream.
  std::int64_t read() const { return static_cast<std::int64_t>(executor_->read(word_.data())); }

 private:
  const Executor* executor_;
  Buffer<std::uint64_t> word_;
};

}  // namespace calotype
