// Segments and 3D lines as PNG. A line has the same colour in every picture.
#pragma once

#include <span>

#include "calotype/lines.hpp"

#include "host/io/output_files.hpp"

namespace calotype::io {

void write_segments_picture(OutputFile& file, const View& photograph, const Segments& segments);

/// The index of the image that supports the most lines.
int best_seen_image(std::span<const Line3d> lines, const SfmModel& model);

/// The lines that `model.images[image]` supports, bent as its lens bends them. An empty
/// `photograph` gives a black ground.
void write_lines_overlay(OutputFile& file, std::span<const Line3d> lines, const SfmModel& model,
                         int image, const View& photograph);

/// All the lines and the cameras, from above and to one side of where the photographs were taken.
void write_lines_view(OutputFile& file, std::span<const Line3d> lines, const SfmModel& model);

}  // namespace calotype::io
