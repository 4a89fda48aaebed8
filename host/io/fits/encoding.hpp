// Between the samples of a FITS file and the values of an array.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>

#include "calotype/array.hpp"

#include "host/io/fits/header.hpp"

namespace calotype::io::fits {

/// value = zero + scale * sample, where samples are big-endian.
struct Encoding {
  int bitpix = 8;
  double scale = 1;
  double zero = 0;
  std::optional<std::int64_t> blank = {};  ///< The integer sample that stands for no value.

  /// Stores every value of that type exactly.
  static Encoding of(DType type);

  std::int64_t sample_bytes() const { return std::abs(bitpix) / 8; }
  /// Of the values: an integer type if that is exact, else floats with NaN for a blank.
  DType type() const;
  /// The largest value that integer samples can hold.
  std::optional<double> ceiling() const;

  /// `values` has the type().
  void decode(const std::byte* samples, void* values, std::int64_t count) const;
  /// Only for an encoding made by `of`.
  void encode(const void* values, std::byte* samples, std::int64_t count) const;
  /// Adds its BSCALE and BZERO, if it needs them.
  void describe_offset(Header& header) const;
};

}  // namespace calotype::io::fits
