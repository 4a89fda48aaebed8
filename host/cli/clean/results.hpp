// What `clean` makes of its planes, as they come: files, and one report.
#pragma once

#include <deque>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "host/io/clean/cube_writer.hpp"

namespace calotype::cli {

/// As a plane without a PSF is.
inline bool was_passed_through(const Cleaned& result) { return result.scales.empty(); }

struct CleanOutputs {
  std::string prefix = {};
  bool restored = true;
  bool source_list = false;
  bool plot = false;
  std::string history = {};

  std::vector<std::filesystem::path> paths() const;
};

/// Takes the planes in order, and holds on to one at most.
class ResultWriter {
 public:
  /// All arguments must outlive it. Images and components go to `files` at once.
  ResultWriter(const CleanOutputs& outputs, const io::Observation& observation,
               io::OutputSet& files, ThreadPool& threads);

  void add(std::int64_t plane, const Array& dirty, const Cleaned& result);
  /// The table of planes, the source list and the picture go to these `files`.
  void finish(io::OutputSet& files);

 private:
  const CleanOutputs& outputs_;
  const io::Observation& observation_;
  std::deque<io::CubeWriter> images_;  ///< Model, residual and perhaps restored.
  io::OutputFile& components_;
  std::string plane_rows_;
  /// The plane with the highest peak.
  struct {
    std::int64_t plane = -1;
    Array dirty;
    Cleaned result;
  } brightest_;
};

/// One plane's report with its beam; for a cube, the counts and the planes that deserve a look.
class ResultReport {
 public:
  explicit ResultReport(const io::Observation& observation) : observation_(observation) {}

  void add(std::int64_t plane, const Cleaned& result);
  Report finish();

 private:
  void warn(std::int64_t plane, const std::string& warning);

  const io::Observation& observation_;
  Report report_;
  std::int64_t flagged_ = 0;
  std::int64_t diverged_ = 0;
  std::vector<std::pair<std::string, std::vector<std::int64_t>>> planes_of_warnings_;
};

}  // namespace calotype::cli
