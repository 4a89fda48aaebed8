#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "calotype/lines.hpp"

namespace calotype::cli {

/// Detected segments in a folder, a file for each key. Any thread may call it.
class SegmentCache {
 public:
  SegmentCache(std::filesystem::path folder, SegmentOptions options);

  /// Stands for the image's content, its camera, the options and the program's version.
  std::string key_of(const std::filesystem::path& image, const Camera& camera) const;
  /// Nothing if the entry is missing or damaged.
  std::optional<Segments> find(const std::string& key) const;
  void keep(const std::string& key, const Segments& segments) const;

 private:
  std::filesystem::path path_of(const std::string& key) const;

  std::filesystem::path folder_;
  std::string settings_;
};

}  // namespace calotype::cli
