#include "runtime/memory_pool.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "runtime/fail.hpp"

namespace calotype {
namespace {

constexpr std::size_t alignment = 256;
constexpr std::size_t huge_page = std::size_t{2} << 20;

/// Up by at most a sixteenth, so that frames with slightly different counts share their blocks.
std::size_t size_class(std::size_t bytes) {
  const std::size_t step = std::max(alignment, std::bit_floor(bytes) / 16);
  return (std::max<std::size_t>(bytes, 1) + step - 1) / step * step;
}

void* acquire_host(std::size_t bytes) {
  const bool large = bytes >= 2 * huge_page;
  void* block = nullptr;
  if (posix_memalign(&block, large ? huge_page : alignment, bytes) != 0) return nullptr;
  // First touches cost a quarter of a cold run with small pages.
  if (large) madvise(block, bytes, MADV_HUGEPAGE);
  return block;
}

}  // namespace

MemoryPool::Source MemoryPool::host_source() { return {"host", acquire_host, std::free}; }

void* MemoryPool::take(std::size_t bytes) {
  const std::size_t wanted = size_class(bytes);
  const std::scoped_lock lock(mutex_);
  // Reserved here because give_back must not fail.
  lent_.reserve(std::bit_ceil(lent_.size() + 1));
  idle_.reserve(std::bit_ceil(lent_.size() + idle_.size() + 1));

  auto best = idle_.end();
  for (auto block = idle_.begin(); block != idle_.end(); ++block) {
    const bool fits = block->bytes >= wanted && block->bytes <= wanted + wanted / 2;
    if (fits && (best == idle_.end() || block->bytes <= best->bytes)) best = block;
  }
  Block block{nullptr, wanted};
  if (best != idle_.end()) {
    block = *best;
    idle_.erase(best);
    idle_bytes_ -= block.bytes;
  } else {
    // Inputs of ever new sizes must not pile up blocks that nothing fits.
    release_idle_beyond(2 * peak_lent_bytes_);
    block.data = source_.acquire(wanted);
    if (block.data == nullptr) {
      trim();
      block.data = source_.acquire(wanted);
    }
    if (block.data == nullptr) {
      fail(Error::Kind::out_of_memory, "out of {} memory: {:.1f} MB more are needed", source_.name,
           static_cast<double>(wanted) / 1e6);
    }
    ++use_.system_allocations;
  }
  lent_.push_back(block);
  lent_bytes_ += block.bytes;
  peak_lent_bytes_ = std::max(peak_lent_bytes_, lent_bytes_);
  use_.peak_bytes = std::max(use_.peak_bytes, lent_bytes_ + idle_bytes_);
  return block.data;
}

void MemoryPool::give_back(void* data) noexcept {
  const std::scoped_lock lock(mutex_);
  // From the back: the newest block is the likeliest to return.
  const auto found = std::ranges::find(lent_.rbegin(), lent_.rend(), data, &Block::data);
  if (found == lent_.rend()) return;
  idle_.push_back(*found);
  idle_bytes_ += found->bytes;
  lent_bytes_ -= found->bytes;
  *found = lent_.back();
  lent_.pop_back();
}

std::shared_ptr<void> MemoryPool::share(std::size_t bytes) {
  return {take(bytes), [pool = shared_from_this()](void* data) { pool->give_back(data); }};
}

MemoryPool::Use MemoryPool::use() const {
  const std::scoped_lock lock(mutex_);
  return use_;
}

void MemoryPool::release_idle_beyond(std::size_t bytes) noexcept {
  const std::scoped_lock lock(mutex_);
  auto kept = idle_.begin();
  for (; idle_bytes_ > bytes; ++kept) {
    source_.release(kept->data);
    idle_bytes_ -= kept->bytes;
  }
  idle_.erase(idle_.begin(), kept);
}

}  // namespace calotype
