// Frames side by side as PNG, with the first row at the bottom, as FITS viewers show them.
#pragma once

#include "calotype/subtract.hpp"

#include "host/io/output_files.hpp"

namespace calotype::io {

/// All planes are packed f32 on the host, and of one size.
void write_convolution_picture(OutputFile& file, const View& input, const View& output);

/// The science frame, the matched one and the difference, with the stamps boxed in
/// the colours of their status. `result` must have its matched frame.
void write_subtraction_picture(OutputFile& file, const View& science, const Subtraction& result);

}  // namespace calotype::io
