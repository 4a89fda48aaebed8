#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "host/io/output_files.hpp"
#include "runtime/thread_pool.hpp"

namespace calotype::io {

/// Bytes on their way into a file, gzipped if asked. The result does not depend on the threads.
class ByteSink {
 public:
  using Fill = FunctionRef<void(std::int64_t offset, std::span<std::byte> piece)>;

  ByteSink(OutputFile& file, bool gzip, ThreadPool& threads);

  /// What has been put so far, before compression.
  std::int64_t size() const { return size_; }
  void put(std::string_view bytes);
  /// Puts `count` bytes, which the threads make and compress piece by piece.
  void put(std::int64_t count, std::int64_t piece_bytes, Fill fill);
  void finish();

 private:
  OutputFile& file_;
  ThreadPool& threads_;
  bool gzip_;
  std::int64_t size_ = 0;
  std::uint32_t crc_ = 0;
};

}  // namespace calotype::io
