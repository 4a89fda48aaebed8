// NumPy's .npy format. read_image reads it.
#pragma once

#include "calotype/array.hpp"

#include "host/io/output_files.hpp"

namespace calotype::io {

/// Writes a packed host array.
void write_npy(OutputFile& file, const View& array);

}  // namespace calotype::io
