#include "host/io/byte_sink.hpp"

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

#include "host/io/deflater.hpp"
#include "runtime/turnstile.hpp"

namespace calotype::io {

// One gzip member (RFC 1952), since some readers of FITS stop after the first.
ByteSink::ByteSink(OutputFile& file, bool gzip, ThreadPool& threads)
    : file_(file), threads_(threads), gzip_(gzip) {
  if (gzip_) file_.write({"\x1f\x8b\x08\0\0\0\0\0\0\x03", 10});
}

void ByteSink::put(std::string_view bytes) {
  put(std::ssize(bytes), 1 << 20, [&](std::int64_t offset, std::span<std::byte> piece) {
    std::memcpy(piece.data(), &bytes[offset], piece.size());
  });
}

void ByteSink::put(std::int64_t count, std::int64_t piece_bytes, Fill fill) {
  if (!gzip_) file_.reserve(size_, count);
  std::vector<std::string> buffers(threads_.size());
  Turnstile turnstile;
  threads_.parallel_for((count + piece_bytes - 1) / piece_bytes, [&](auto index, int worker) {
    const Turnstile::Ticket ticket(turnstile, index);
    std::string& piece = buffers[worker];
    piece.resize(std::min(piece_bytes, count - index * piece_bytes));
    fill(index * piece_bytes, std::as_writable_bytes(std::span(piece)));
    if (!gzip_) {
      ticket.wait_for_turn();
      file_.write(piece);
      return;
    }
    const std::string packed = Deflater(Deflater::Frame::none).compress(piece, /*last=*/false);
    const auto crc = crc32(0, reinterpret_cast<const Bytef*>(piece.data()), piece.size());
    ticket.wait_for_turn();
    file_.write(packed);
    crc_ = crc32_combine(crc_, crc, std::ssize(piece));
  });
  size_ += count;
}

void ByteSink::finish() {
  if (!gzip_) return;
  std::string end = Deflater(Deflater::Frame::none).compress("", /*last=*/true);
  for (const std::uint32_t word : {crc_, static_cast<std::uint32_t>(size_)}) {
    for (int shift = 0; shift < 32; shift += 8) end += static_cast<char>(word >> shift);
  }
  file_.write(end);
}

}  // namespace calotype::io
