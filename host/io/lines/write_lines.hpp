// 3D lines as files. Coordinates are written so that they read back exactly.
#pragma once

#include <span>

#include "calotype/lines.hpp"

#include "host/io/output_files.hpp"
#include "runtime/thread_pool.hpp"

namespace calotype::io {

struct LineExport {
  std::span<const Line3d> lines;
  const SfmModel& model;
  /// What the lines were made from. Only the tracks need them.
  std::span<const Segments> segments;
  ThreadPool& threads;
  /// As in LineOptions.
  bool undistorted_segments = false;
  /// For the STL, in the model's units. 0 takes it from the size of the scene.
  double tube_radius = 0;
};

void write_lines_obj(OutputFile& file, const LineExport& from);
void write_lines_ply(OutputFile& file, const LineExport& from);
/// Line3D++'s text: a row for each line, with its pieces and its supports.
void write_lines_txt(OutputFile& file, const LineExport& from);
/// A closed tube round each piece, since mesh viewers show no lines.
void write_lines_stl(OutputFile& file, const LineExport& from);
/// CSV, a row for each support.
void write_line_tracks(OutputFile& file, const LineExport& from);

}  // namespace calotype::io
