#pragma once

#include <filesystem>

#include "calotype/array.hpp"

namespace calotype::io {

/// A PNG, JPEG, TIFF, BMP, PGM, PPM or NumPy file, told apart by content. The result is rows x
/// columns, or rows x columns x channels (grey and alpha, RGB, RGBA), with the file's own type and
/// values, and may be strided. Orientation tags are ignored: positions refer to the stored pixels.
Array read_image(const std::filesystem::path& path);

/// The same, but as floats from 0 to 1 if the file states its own full scale: booleans, or a PGM.
Array read_probability_map(const std::filesystem::path& path);

/// A u8 plane: 0 where the image is black or transparent, and 1 elsewhere.
Array read_mask(const std::filesystem::path& path);

/// Whether the extension, in either case, is that of a format above.
bool has_image_extension(const std::filesystem::path& path);

}  // namespace calotype::io
