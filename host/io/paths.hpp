// Questions about paths that never throw: reading a path reports what is wrong with it.
#pragma once

#include <strings.h>

#include <algorithm>
#include <filesystem>

namespace calotype::io {

inline bool is_file(const std::filesystem::path& path) {
  std::error_code ignored;
  return is_regular_file(path, ignored);
}

inline bool is_folder(const std::filesystem::path& path) {
  std::error_code ignored;
  return is_directory(path, ignored);
}

inline bool is_empty_file(const std::filesystem::path& path) {
  std::error_code ignored;
  return file_size(path, ignored) == 0;
}

inline std::filesystem::path without_gz(std::filesystem::path path) {
  return path.extension() == ".gz" ? path.replace_extension() : path;
}

/// In either case.
inline bool has_extension(const std::filesystem::path& path,
                          std::initializer_list<const char*> known) {
  return std::ranges::any_of(known, [extension = path.extension()](const char* candidate) {
    return strcasecmp(extension.c_str(), candidate) == 0;
  });
}

}  // namespace calotype::io
