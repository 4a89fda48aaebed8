// The 2D segments of one image, as text.
#pragma once

#include <filesystem>

#include "calotype/lines.hpp"

#include "host/io/output_files.hpp"

namespace calotype::io {

/// What `calotype segments` puts after an image's stem.
inline constexpr const char* segments_suffix = ".segments.csv";

/// n x 4 of f64: the columns that a header row names x1, y1, x2 and y2, or else the first four.
/// # starts a comment, and an empty file has no segments.
Array read_segments(const std::filesystem::path& path);

/// CSV with x1, y1, x2 and y2.
void write_segments(OutputFile& file, const Segments& segments);

/// One row of `segments.ends`, whichever its type.
std::array<double, 4> ends_of(const Segments& segments, std::int64_t row);

}  // namespace calotype::io
