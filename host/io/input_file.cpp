#include "host/io/input_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <vector>

namespace calotype::io {
namespace {

/// On disk where that is possible, since the content may exceed the memory.
std::FILE* open_nameless_file() {
  std::error_code ignored;
  int descriptor = open(std::filesystem::temp_directory_path(ignored).c_str(),
                        O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
  if (descriptor < 0) descriptor = memfd_create("calotype", MFD_CLOEXEC);
  return fdopen(descriptor, "w+b");
}

}  // namespace

void fail_to(std::string_view action, const std::filesystem::path& path) {
  const std::string cause = std::generic_category().message(errno);
  fail(Error::Kind::io, "{}: cannot {}: {}", path.string(), action, cause);
}

InputFile::InputFile(std::filesystem::path path) : path_(std::move(path)) {
  // Looked at first, because opening a pipe would wait for its writer.
  struct stat status{};
  if (stat(path_.c_str(), &status) != 0) fail_to("read", path_);
  if (S_ISDIR(status.st_mode)) refuse("this is a folder, not a file");
  if (!S_ISREG(status.st_mode)) refuse("this is not a regular file");
  size_ = status.st_size;
  if (size_ == 0) refuse("the file is empty");
  stream_.reset(std::fopen(path_.c_str(), "rbe"));
  if (!stream_) fail_to("read", path_);
}

void InputFile::unpack_if_gzipped() {
  if (peek(2) != "\x1f\x8b") return;
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> packed(gzopen(path_.c_str(), "rbe"), gzclose);
  if (!packed) fail_to("read", path_);
  constexpr std::string_view unpack = "unpack it into the temporary folder (TMPDIR)";
  stream_.reset(open_nameless_file());
  if (!stream_) fail_to(unpack, path_);
  std::vector<char> piece(1 << 18);
  gzbuffer(packed.get(), piece.size() / 2);
  size_ = 0;
  for (int count = 0; (count = gzread(packed.get(), piece.data(), piece.size())) > 0;) {
    if (std::fwrite(piece.data(), count, 1, stream()) != 1) fail_to(unpack, path_);
    size_ += count;
  }
  int status = Z_OK;
  gzerror(packed.get(), &status);
  if (status == Z_ERRNO) fail_to("read", path_);
  if (status != Z_OK) refuse("the gzip file is truncated or damaged");
  if (std::fseek(stream(), 0, SEEK_SET) != 0) fail_to(unpack, path_);
}

std::string InputFile::peek(std::int64_t bytes) const {
  std::string start(std::min(bytes, remaining()), '\0');
  read(start.data(), start.size());
  if (std::fseek(stream(), -std::ssize(start), SEEK_CUR) != 0) fail_to("read", path_);
  return start;
}

void InputFile::read(void* target, std::size_t bytes) const {
  if (std::fread(target, 1, bytes, stream()) == bytes) return;
  if (std::ferror(stream()) != 0) fail_to("read", path_);
  refuse_as_truncated();
}

void InputFile::read_at(std::int64_t position, void* target, std::size_t bytes) const {
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t count =
        pread(fileno(stream()), static_cast<char*>(target) + done, bytes - done, position + done);
    if (count == 0) refuse_as_truncated();
    if (count < 0 && errno != EINTR) fail_to("read", path_);
    if (count > 0) done += count;
  }
}

void InputFile::read_elements(const View& target, std::endian order) const {
  read(target.data(), target.bytes());
  if (order == std::endian::native) return;
  visit(target.type(), [&]<class T>(T) {
    for (T& element : target.span<T>()) {
      std::ranges::reverse(std::as_writable_bytes(std::span<T, 1>(&element, 1)));
    }
  });
}

void InputFile::check_claim(std::int64_t width, std::int64_t height,
                            double least_bits_per_pixel) const {
  if (width < 1 || height < 1 || width > max_image_side || height > max_image_side) {
    refuse("the header claims {} x {} pixels; a side must be from 1 to {}", width, height,
           max_image_side);
  }
  if (static_cast<double>(width * height) * least_bits_per_pixel / 8 > static_cast<double>(size_)) {
    refuse("the file is truncated: {} bytes cannot hold the {} x {} pixels that its header claims",
           size_, width, height);
  }
}

}  // namespace calotype::io
