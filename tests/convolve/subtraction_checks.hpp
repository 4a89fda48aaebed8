// What the tests of subtraction share.
#pragma once

#include <gmock/gmock.h>

#include <cmath>
#include <cstring>
#include <string>

#include "calotype/subtract.hpp"

#include "host/common/same_bytes.hpp"
#include "host/scenes/star_field.hpp"
#include "tests/support/reports.hpp"

namespace calotype::test {

/// Of odd size, with enough stars for the usual degrees.
inline scenes::StarFieldSettings small_field() {
  return {.width = 397, .height = 331, .pixels_per_star = 1300, .faintest_flux = 3000};
}

inline bool flagged(const MaskedImage& frame, int x, int y, std::string_view plane) {
  const std::uint32_t word = frame.mask.type() == DType::u16 ? frame.mask.at<std::uint16_t>(y, x)
                                                             : frame.mask.at<std::uint32_t>(y, x);
  return (word & frame.planes.bits(plane)) != 0;
}

/// The pixels further than `border` from the edge for which holds(x, y).
template <class Predicate>
int count_pixels(const View& plane, int border, Predicate holds) {
  int count = 0;
  for (int y = border; y < plane.rows() - border; ++y) {
    for (int x = border; x < plane.columns() - border; ++x) count += holds(x, y) ? 1 : 0;
  }
  return count;
}

inline int count_flagged(const MaskedImage& frame, int border, std::string_view plane) {
  return count_pixels(frame.mask, border,
                      [&](int x, int y) { return flagged(frame, x, y, plane); });
}

/// Of a difference in units of its own errors, over the pixels that have data.
struct Noise {
  double variance;
  double neighbour_correlation;
};

inline Noise noise_of(const MaskedImage& difference) {
  const auto in_sigmas = [&](int x, int y) -> double {
    return difference.image.at<float>(y, x) / std::sqrt(difference.variance.at<float>(y, x));
  };
  double squares = 0;
  double products = 0;
  const int count = count_pixels(difference.image, 1, [&](int x, int y) {
    const double product = in_sigmas(x, y) * (in_sigmas(x - 1, y) + in_sigmas(x, y - 1)) / 2;
    if (!std::isfinite(product)) return false;
    squares += std::pow(in_sigmas(x, y), 2);
    products += product;
    return true;
  });
  return {squares / count, products / squares};
}

struct Photometry {
  double flux;
  double error;  ///< From the variance plane, as if the pixels were independent.
};

/// The sum over a box of side 2 radius + 1 on the source, in host planes.
inline Photometry box_photometry(const MaskedView& frame, const scenes::Star& source, int radius) {
  const std::int64_t x = std::lround(source.x) - frame.x0;
  const std::int64_t y = std::lround(source.y) - frame.y0;
  double flux = 0;
  double variance = 0;
  for (int j = -radius; j <= radius; ++j) {
    for (int i = -radius; i <= radius; ++i) {
      flux += frame.image.at<float>(y + j, x + i);
      variance += frame.variance.at<float>(y + j, x + i);
    }
  }
  return {flux, std::sqrt(variance)};
}

}  // namespace calotype::test
