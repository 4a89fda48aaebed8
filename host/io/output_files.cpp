#include "host/io/output_files.hpp"

#include <fcntl.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <random>
#include <utility>

#include "host/io/input_file.hpp"

namespace calotype::io {
namespace {

constexpr const char* recipe_attribute = "user.calotype.recipe";

}  // namespace

OutputFile::OutputFile(std::filesystem::path path, const std::string& recipe)
    : path_(std::move(path)) {
  std::error_code ignored;  // Opening the file gives the cause.
  std::filesystem::create_directories(path_.parent_path(), ignored);
  // A rename would put a plain file in the place of a device or a pipe.
  if (const auto status = std::filesystem::status(path_, ignored);
      exists(status) && !is_regular_file(status)) {
    fail(Error::Kind::io, "{}: cannot write: something other than a file has this name",
         path_.string());
  }
  // Random, because processes on several machines may share the folder.
  std::random_device random;
  temporary_ =
      path_.parent_path() / fmt::format(".calotype-{:08x}{:08x}.partial", random(), random());
  descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor_ < 0) fail_to("write", path_);
  if (!recipe.empty()) fsetxattr(descriptor_, recipe_attribute, recipe.data(), recipe.size(), 0);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

// NOLINTNEXTLINE(readability-make-member-function-const): it changes the file.
void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail_to("write", path_);
    if (written > 0) bytes.remove_prefix(written);
  }
}

void OutputFile::reserve(std::int64_t offset, std::int64_t bytes) const {
  fallocate(descriptor_, FALLOC_FL_KEEP_SIZE, offset, bytes);  // Writing reports any failure.
}

void OutputSet::commit() {
  // A network file system may report a full disk only now.
  for (OutputFile& file : files_) {
    if (close(std::exchange(file.descriptor_, -1)) != 0) fail_to("write", file.path_);
  }
  for (OutputFile& file : files_) {
    if (rename(file.temporary_.c_str(), file.path_.c_str()) != 0) fail_to("write", file.path_);
    file.temporary_ = file.path_;  // Still to be removed if a later one fails.
  }
  for (OutputFile& file : files_) file.temporary_.clear();
  files_.clear();
}

bool is_made_by(const std::filesystem::path& path, const std::string& recipe,
                std::span<const std::filesystem::path> inputs) {
  if (std::error_code ignored; !is_regular_file(path, ignored)) return false;
  std::array<char, 256> kept{};
  const ssize_t length = getxattr(path.c_str(), recipe_attribute, kept.data(), kept.size());
  if (length >= 0) return std::string_view(kept.data(), length) == recipe;
  return std::ranges::all_of(inputs, [&](const std::filesystem::path& input) {
    std::error_code missing;
    return last_write_time(input, missing) <= last_write_time(path) && !missing;
  });
}

}  // namespace calotype::io
