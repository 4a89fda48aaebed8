#include "host/io/input_file.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace calotype::io {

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
