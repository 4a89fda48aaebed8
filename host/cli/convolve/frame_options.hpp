#pragma once

#include <array>
#include <deque>
#include <filesystem>
#include <string>
#include <vector>

#include "calotype/option.hpp"
#include "calotype/report.hpp"

#include "host/cli/common/items.hpp"
#include "host/cli/common/parser.hpp"
#include "host/io/convolve/exposure.hpp"

namespace calotype::cli {

/// The options that say where a frame's mask and noise come from.
class FrameOptions {
 public:
  /// `prefix` starts the name of each option: "" or "template_".
  explicit FrameOptions(std::string prefix) : prefix_(std::move(prefix)) {}

  void declare_files(Parser& parser);
  void describe(std::vector<Option>& options);
  /// Refuses options that conflict, and lists the folders. It comes before the calls below.
  void resolve();

  /// The files that go with an image, without the image itself.
  std::vector<std::filesystem::path> companions_of(const std::filesystem::path& image) const;
  /// Which of the file options were given.
  std::string roles() const;
  io::Exposure read(const std::filesystem::path& image, ThreadPool& threads) const;

 private:
  /// With the prefix. Options keep only a view of their names.
  std::string_view name(std::string_view stem);
  std::string flag(std::string_view stem) const;

  std::string prefix_;
  std::deque<std::string> names_;
  io::ExposureSource source_;
  std::string mask_path_;
  std::array<std::string, 3> noise_paths_;  ///< In the order of io::NoiseKind.
  Companions masks_;
  Companions noises_;
};

/// Adds what the reading of a frame has to say. Its warnings start with `subject`, if any.
void report_reading(Report& report, const io::Exposure& frame, std::string_view variance_key,
                    std::string_view subject = {});

}  // namespace calotype::cli
