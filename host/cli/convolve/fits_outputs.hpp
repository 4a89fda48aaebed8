#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "calotype/option.hpp"

#include "host/io/convolve/exposure.hpp"
#include "host/io/fits/writer.hpp"

namespace calotype::cli {

/// How `convolve` and `subtract` find their frames, and name and compress their results.
class FitsOutputs {
 public:
  /// In a folder, a result is <stem><tag>.fits.
  explicit FitsOutputs(std::string tag) : tag_(std::move(tag)) {}

  Option option();
  /// The arguments with their folders expanded, leaving out earlier results and the `others`. It
  /// also settles whether `output` is a file or a folder, so it comes before the calls below.
  std::vector<std::filesystem::path> list_frames(const std::vector<std::string>& arguments,
                                                 const std::vector<std::filesystem::path>& others,
                                                 const std::filesystem::path& output);

  std::filesystem::path result_of(const std::filesystem::path& frame) const;
  std::filesystem::path matched_of(const std::filesystem::path& frame) const;
  std::filesystem::path picture_of(const std::filesystem::path& frame) const;
  io::fits::Compression compression() const;

 private:
  enum class Compress { by_name, none, gzip, tiles };

  std::string extension() const;
  /// The result's path without its extension.
  std::string base_of(const std::filesystem::path& frame) const;

  std::string tag_;
  Compress compress_ = Compress::by_name;
  std::filesystem::path output_;
  bool is_folder_ = false;
};

/// Adds to the cards of a result a line on what was done, with the program's version.
void add_history(io::ExposureCards& cards, std::string_view deed);

}  // namespace calotype::cli
