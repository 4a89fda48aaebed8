#pragma once

#include <string>

#include "calotype/clean.hpp"

#include "host/io/output_files.hpp"

namespace calotype::io {

/// The dirty, restored and residual images, and the peak against iterations, as PNG. All images
/// are packed f32 on the host. `name` opens the legend.
void write_clean_picture(OutputFile& file, const View& dirty, const Cleaned& result,
                         const std::string& name);

}  // namespace calotype::io
