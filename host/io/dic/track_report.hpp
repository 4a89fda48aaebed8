// The tables of the track command, written frame by frame.
#pragma once

#include <cstdint>
#include <string>

#include "calotype/track.hpp"

#include "host/io/output_files.hpp"

namespace calotype::io {

/// Which images a row of the report is about.
struct TrackedPair {
  std::int64_t number;  ///< From 0.
  std::string undeformed;
  std::string deformed;
};

/// The error codes that concern a whole frame.
enum class FrameFault { device = 6, unreadable = 7 };

/// A row for each frame and sector. The file must outlive the report.
class TrackReport {
 public:
  TrackReport(OutputFile& file, TrackOptions::Model model);

  void add(const TrackedPair& pair, const TrackedFrame& frame);
  void add(const TrackedPair& pair, FrameFault fault, std::int64_t sectors);

 private:
  OutputFile& file_;
  int parameters_;
};

/// A row for each frame, sector and pixel. The file must outlive the table.
class TrackPointTable {
 public:
  explicit TrackPointTable(OutputFile& file);

  void add(std::int64_t frame, int sector, const SectorPoints& points);

 private:
  OutputFile& file_;
};

}  // namespace calotype::io
