// The files that hold edges. docs/file-formats.md describes each.
#pragma once

#include "calotype/edges.hpp"

#include "host/io/output_files.hpp"
#include "runtime/thread_pool.hpp"

namespace calotype::io {

/// What the writers draw on. All of it is in host memory.
struct EdgeExport {
  const Edges& edges;
  ThreadPool& threads;
  /// Where `edges` puts the centre of the first pixel. Only pictures need to know.
  double origin = 0;
  /// The ground of the overlay; may be empty.
  View image = {};
};

/// Adds `offset` to every x and y, in place.
void shift_positions(const Edges& edges, double offset);

void write_edgels_csv(OutputFile& file, const EdgeExport& from);
void write_contours_csv(OutputFile& file, const EdgeExport& from);
void write_curvelets_csv(OutputFile& file, const EdgeExport& from);

/// The original detector's TOED_edges.txt, chain.txt and info.txt.
void write_toed_edgels(OutputFile& file, const EdgeExport& from);
void write_toed_chains(OutputFile& file, const EdgeExport& from);
void write_toed_fits(OutputFile& file, const EdgeExport& from);

void write_edg(OutputFile& file, const EdgeExport& from);
void write_cem(OutputFile& file, const EdgeExport& from);

/// Both show the contours if they were made, else the edgels.
void write_edges_svg(OutputFile& file, const EdgeExport& from);
void write_edges_overlay(OutputFile& file, const EdgeExport& from);

}  // namespace calotype::io
