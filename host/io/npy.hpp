// NumPy's .npy format. read_image reads it.
#pragma once

#include "calotype/array.hpp"

#include "host/io/output_files.hpp"

namespace calotype::io {

class InputFile;

/// The text of the header's dictionary. Leaves the file at its data.
std::string read_npy_header(const InputFile& file);
/// `descr` is the element type as Python spells it, such as '<f4' with its quotes.
void write_npy_header(OutputFile& file, std::string_view descr, const Dims& shape);

/// Writes a packed host array.
void write_npy(OutputFile& file, const View& array);

}  // namespace calotype::io
