#pragma once

#include <fmt/core.h>

#include <bit>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <utility>

#include "calotype/array.hpp"

#include "runtime/fail.hpp"

namespace calotype::io {

/// A regular file that is not empty, open for reading. Every complaint starts with its name.
class InputFile {
 public:
  explicit InputFile(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }
  std::FILE* stream() const { return stream_.get(); }
  std::int64_t size() const { return size_; }
  std::int64_t remaining() const { return size_ - std::ftell(stream()); }

  /// From now on a gzipped file reads as its content, from a temporary file without a name.
  void unpack_if_gzipped();

  /// The next bytes, or as many as are left, without moving on.
  std::string peek(std::int64_t bytes) const;
  void read(void* target, std::size_t bytes) const;
  /// Leaves the position alone, so several threads may call it.
  void read_at(std::int64_t position, void* target, std::size_t bytes) const;
  /// Fills a packed array with elements stored in the given byte order.
  void read_elements(const View& target, std::endian order) const;

  /// Vets what a header claims, before any memory is taken for it. `least_bits_per_pixel` is what
  /// the format needs at its best compression.
  void check_claim(std::int64_t width, std::int64_t height, double least_bits_per_pixel) const;

  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> cause, Args&&... args) const {
    fail(Error::Kind::invalid_input, "{}: {}", path_.string(),
         fmt::format(cause, std::forward<Args>(args)...));
  }
  [[noreturn]] void refuse_as_truncated() const { refuse("the file is truncated"); }

 private:
  std::filesystem::path path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_{nullptr, std::fclose};
  std::int64_t size_ = 0;
};

/// Throws Error::Kind::io for the call that has just failed, with errno's cause.
[[noreturn]] void fail_to(std::string_view action, const std::filesystem::path& path);

}  // namespace calotype::io
