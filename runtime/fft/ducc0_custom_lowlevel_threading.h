// ducc looks for this file. It starts no thread here, but ours share its cache of plans, and so its
// locks must be real.
#pragma once

#include <condition_variable>
#include <mutex>

namespace ducc0::detail_threading {

using Mutex = std::mutex;
using UniqueLock = std::unique_lock<std::mutex>;
using LockGuard = std::lock_guard<std::mutex>;
using CondVar = std::condition_variable;
inline thread_local bool in_parallel_region = false;

}  // namespace ducc0::detail_threading
