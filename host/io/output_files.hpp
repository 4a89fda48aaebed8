// Output that appears whole or not at all.
#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace calotype::io {

/// A file being written under a hidden, temporary name. An OutputSet makes it.
class OutputFile {
 public:
  OutputFile(std::filesystem::path path, const std::string& recipe);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Unbuffered: pass large pieces.
  void write(std::string_view bytes);
  /// Announces bytes that are about to be written, which spares the file system work on each page.
  /// If all are announced, ext4 also does not flush the file when it replaces another.
  void reserve(std::int64_t offset, std::int64_t bytes) const;

 private:
  friend class OutputSet;

  std::filesystem::path path_;
  std::filesystem::path temporary_;
  int descriptor_ = -1;
};

/// The files of one result. They take their names at `commit`; without it they vanish, and what had
/// those names before stays.
class OutputSet {
 public:
  /// `recipe` is a short text that stands for the inputs and options: see `is_made_by`.
  explicit OutputSet(std::string recipe = {}) : recipe_(std::move(recipe)) {}

  /// Makes the folder too, if it is missing.
  OutputFile& add(const std::filesystem::path& path) { return files_.emplace_back(path, recipe_); }
  void commit();

 private:
  std::string recipe_;
  std::deque<OutputFile> files_;
};

/// Whether the file exists and comes from that recipe. The recipe is kept in an extended attribute,
/// which some file systems and most copies drop; the inputs must then exist and be no newer.
bool is_made_by(const std::filesystem::path& path, const std::string& recipe,
                std::span<const std::filesystem::path> inputs);

}  // namespace calotype::io
