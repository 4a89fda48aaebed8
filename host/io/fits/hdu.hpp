#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "host/io/fits/encoding.hpp"
#include "host/io/fits/header.hpp"

namespace calotype::io::fits {

/// A header and where its data is.
struct Hdu {
  int index = 0;  ///< The primary HDU is 0.
  Header header = {};
  std::int64_t data_start = 0;
  std::int64_t data_bytes = 0;

  /// The image's extents, x first. None for a table or an HDU without data.
  std::vector<std::int64_t> axes = {};
  Encoding encoding = {};
  /// The extents of a tile, if the image is tile-compressed.
  std::vector<std::int64_t> tile = {};

  /// Reads the other members from the header. Throws Error::Kind::invalid_input, with the cause
  /// alone, if its mandatory cards are wrong or claim more than `bytes_left` can hold.
  static Hdu parse(int index, Header header, std::int64_t data_start, std::int64_t bytes_left);

  bool is_image() const { return !axes.empty(); }
  std::int64_t width() const { return axes.at(0); }
  std::int64_t height() const { return axes.size() > 1 ? axes[1] : 1; }
  /// The product of the axes beyond the second.
  std::int64_t planes() const;
  /// Whether EXTNAME or EXTTYPE, in any letter case, is in a list such as "IMAGE SCI".
  bool is_named(std::string_view names) const;
};

}  // namespace calotype::io::fits
