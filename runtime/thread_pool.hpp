#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "runtime/function_ref.hpp"

namespace calotype {

/// The processors that this process may use, by its affinity mask and its container's quota.
int available_threads();

/// A context's one set of threads. It runs Halide's parallel loops and the twins' alike.
class ThreadPool {
 public:
  using Task = FunctionRef<void(std::int64_t index, int worker)>;

  /// `threads` counts the caller. The others start at the first loop that can use them.
  explicit ThreadPool(int threads) : size_(threads) {}
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  int size() const { return size_; }

  /// Runs task(index, worker) for each index below `count`; `worker` is below size(), and no two
  /// running tasks of a loop share it. Tasks start in rising order, so one may wait for an earlier
  /// one. After an exception no further task starts, and it is thrown again here. A loop started
  /// while another runs, as from inside a task, runs on the calling thread alone.
  void parallel_for(std::int64_t count, Task task);

  /// Runs task(begin, end) over pieces of `grain` indices. The pieces do not depend on size().
  void parallel_ranges(std::int64_t count, std::int64_t grain,
                       FunctionRef<void(std::int64_t begin, std::int64_t end)> task);

 private:
  void start_workers(int count);
  void serve(int worker, std::uint32_t seen);
  void take_tasks(int worker);

  const int size_;
  std::vector<std::thread> workers_;
  std::atomic<bool> busy_ = false;
  std::atomic<bool> stopping_ = false;
  /// Odd while a loop is open for workers to join.
  alignas(64) std::atomic<std::uint32_t> epoch_ = 0;
  alignas(64) std::atomic<std::uint32_t> joined_ = 0;
  alignas(64) std::atomic<std::int64_t> next_ = 0;
  std::int64_t count_ = 0;
  const Task* task_ = nullptr;
  std::mutex failure_mutex_;
  std::exception_ptr failure_;
};

}  // namespace calotype
