#include "host/io/deflater.hpp"

#include <new>

namespace calotype::io {

Deflater::Deflater(Frame frame) {
  // Noisy pixels have few long matches. Looking only for runs is several times faster.
  if (deflateInit2(&stream_, Z_DEFAULT_COMPRESSION, Z_DEFLATED,
                   frame == Frame::gzip ? MAX_WBITS + 16 : -MAX_WBITS, 8, Z_RLE) != Z_OK) {
    throw std::bad_alloc();
  }
}

std::string Deflater::compress(std::string_view bytes, bool last) {
  constexpr std::size_t flush_marker = 16;
  deflateReset(&stream_);
  std::string packed(deflateBound(&stream_, bytes.size()) + flush_marker, '\0');
  stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
  stream_.avail_in = bytes.size();
  stream_.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream_.avail_out = packed.size();
  deflate(&stream_, last ? Z_FINISH : Z_SYNC_FLUSH);
  return packed.substr(0, stream_.total_out);
}

}  // namespace calotype::io
