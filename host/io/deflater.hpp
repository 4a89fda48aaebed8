#pragma once

#include <zlib.h>

#include <string>
#include <string_view>

namespace calotype::io {

/// Compresses pieces that do not refer to each other, so that threads can share a stream.
class Deflater {
 public:
  /// `none` gives bare deflate blocks.
  enum class Frame { none, gzip };

  explicit Deflater(Frame frame);
  Deflater(const Deflater&) = delete;
  Deflater& operator=(const Deflater&) = delete;
  ~Deflater() { deflateEnd(&stream_); }

  /// The result ends on a whole byte, and another can follow it unless it is the `last`.
  std::string compress(std::string_view bytes, bool last);

 private:
  z_stream stream_{};
};

}  // namespace calotype::io
