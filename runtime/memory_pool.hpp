#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace calotype {

/// Keeps released blocks for reuse, so that a warm run asks the system for no memory. Thread-safe.
/// A device pool serves one stream, whose order makes it safe to reuse a block at once.
class MemoryPool : public std::enable_shared_from_this<MemoryPool> {
 public:
  struct Source {
    std::string name;                                 ///< For the message when it runs out.
    std::function<void*(std::size_t bytes)> acquire;  ///< Returns null when it has none left.
    std::function<void(void* block)> release;
  };
  struct Use {
    std::size_t peak_bytes = 0;
    std::size_t system_allocations = 0;
  };

  /// Ordinary host memory, aligned for any vector.
  static Source host_source();

  explicit MemoryPool(Source source) : source_(std::move(source)) {}
  MemoryPool(const MemoryPool&) = delete;
  MemoryPool& operator=(const MemoryPool&) = delete;
  ~MemoryPool() { trim(); }

  /// Throws Error::Kind::out_of_memory.
  void* take(std::size_t bytes);
  void give_back(void* data) noexcept;
  /// A block that goes back when its last owner lets go. It keeps the pool alive.
  std::shared_ptr<void> share(std::size_t bytes);

  void trim() noexcept { release_idle_beyond(0); }
  Use use() const;

 private:
  struct Block {
    void* data;
    std::size_t bytes;
  };

  void release_idle_beyond(std::size_t bytes) noexcept;

  Source source_;
  mutable std::recursive_mutex mutex_;
  std::vector<Block> lent_;
  std::vector<Block> idle_;  // Longest idle first.
  std::size_t lent_bytes_ = 0;
  std::size_t idle_bytes_ = 0;
  std::size_t peak_lent_bytes_ = 0;
  Use use_;
};

}  // namespace calotype
