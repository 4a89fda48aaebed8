#include "runtime/thread_pool.hpp"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <system_error>
#include <utility>

#include "runtime/spin_wait.hpp"

namespace calotype {

int available_threads() {
  cpu_set_t allowed;
  int threads = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                    ? CPU_COUNT(&allowed)
                    : static_cast<int>(std::thread::hardware_concurrency());
  // The file reads "max 100000" when there is no quota, which fails the extraction.
  std::ifstream limit("/sys/fs/cgroup/cpu.max");
  if (double quota = 0, period = 0; limit >> quota >> period && period > 0) {
    threads = std::min(threads, static_cast<int>(std::ceil(quota / period)));
  }
  return std::max(threads, 1);
}

ThreadPool::~ThreadPool() {
  stopping_ = true;
  ++epoch_;
  epoch_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void ThreadPool::parallel_for(std::int64_t count, Task task) {
  if (count <= 1 || size_ == 1 || busy_.exchange(true)) {
    for (std::int64_t index = 0; index < count; ++index) task(index, 0);
    return;
  }
  start_workers(static_cast<int>(std::min<std::int64_t>(size_, count)) - 1);
  task_ = &task;
  count_ = count;
  next_ = 0;
  ++epoch_;
  epoch_.notify_all();
  take_tasks(0);
  // Close the loop first, so that only the workers that joined it are waited for.
  ++epoch_;
  spin_wait(joined_, [](std::uint32_t joined) { return joined == 0; });
  const std::exception_ptr failure = std::exchange(failure_, nullptr);
  busy_ = false;
  if (failure) std::rethrow_exception(failure);
}

void ThreadPool::parallel_ranges(std::int64_t count, std::int64_t grain,
                                 FunctionRef<void(std::int64_t, std::int64_t)> task) {
  parallel_for((count + grain - 1) / grain, [&](std::int64_t piece, int) {
    task(piece * grain, std::min(count, (piece + 1) * grain));
  });
}

void ThreadPool::start_workers(int count) {
  while (std::ssize(workers_) < count) {
    try {
      workers_.emplace_back(&ThreadPool::serve, this, std::ssize(workers_) + 1, epoch_.load());
    } catch (const std::system_error&) {
      return;  // At the system's limit on threads, those that exist do the work.
    }
  }
}

void ThreadPool::serve(int worker, std::uint32_t seen) {
  while (true) {
    seen = spin_wait(epoch_, [seen](std::uint32_t now) { return now != seen && now % 2 == 1; });
    if (stopping_) return;
    ++joined_;
    if (epoch_ == seen) take_tasks(worker);
    if (--joined_ == 0) joined_.notify_one();
  }
}

void ThreadPool::take_tasks(int worker) {
  try {
    for (std::int64_t index = next_++; index < count_; index = next_++) (*task_)(index, worker);
  } catch (...) {
    next_ = count_;
    const std::scoped_lock lock(failure_mutex_);
    if (!failure_) failure_ = std::current_exception();
  }
}

}  // namespace calotype
