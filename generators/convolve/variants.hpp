// What the convolution kernels are compiled for, and the least that they take. The generators build
// these, and the plan picks among them.
#pragma once

#include <fmt/core.h>

#include <array>
#include <string>

namespace calotype::convolve {

/// No schedule's tile is larger than these, and no output is smaller.
inline constexpr int least_width = 64;
inline constexpr int least_height = 32;

/// A table of polynomials in y interleaves this many columns, which a warp reads together.
inline constexpr int table_lanes = 32;

/// The shared memory that a block may have on every supported card.
inline constexpr int shared_budget = 64 << 10;

struct PerPixelVariant {
  int degree;  ///< Serves every lower degree too.
  bool with_variance = true;
  /// For a kernel that equals its own half-turn: opposite pixels are added first.
  bool symmetric = false;
  /// The side of a square kernel with no zero tap, or 0 for any. Such a variant does the mask too.
  int side = 0;
  int mask_bits = 0;
  /// For a GPU: input rows start at multiples of four pixels, output rows at multiples of two, and
  /// the width is a multiple of four from layout::least_width up. A thread then takes four pixels
  /// of a row, as on the CPU.
  bool aligned = false;
  /// For a GPU: a block's input fits in `shared_budget`, where it costs less to address.
  bool shared = false;

  std::string name() const {
    return fmt::format("degree{}{}{}{}{}", degree, with_variance ? "" : "_image",
                       symmetric ? "_symmetric" : "",
                       side > 0 ? fmt::format("_{0}x{0}_u{1}", side, mask_bits) : "",
                       aligned  ? "_aligned"
                       : shared ? "_shared"
                                : "");
  }
};

inline constexpr auto per_pixel_variants = std::to_array<PerPixelVariant>({
    {.degree = 3, .symmetric = true, .side = 5, .mask_bits = 16, .aligned = true},
    {.degree = 3, .symmetric = true, .side = 5, .mask_bits = 32, .aligned = true},
    {.degree = 3, .side = 5, .mask_bits = 16, .aligned = true},
    {.degree = 3, .side = 5, .mask_bits = 32, .aligned = true},
    {.degree = 3, .symmetric = true, .side = 5, .mask_bits = 16},
    {.degree = 3, .symmetric = true, .side = 5, .mask_bits = 32},
    {.degree = 3, .side = 5, .mask_bits = 16},
    {.degree = 3, .side = 5, .mask_bits = 32},
    {.degree = 0, .with_variance = false, .shared = true},
    {.degree = 0, .shared = true},
    {.degree = 2, .shared = true},
    {.degree = 3, .shared = true},
    {.degree = 0, .symmetric = true},
    {.degree = 3, .symmetric = true},
    {.degree = 0, .with_variance = false},
    {.degree = 2, .with_variance = false},
    {.degree = 0},
    {.degree = 1},
    {.degree = 2},
    {.degree = 3},
    {.degree = 5},
    {.degree = 8},
});

/// The length of the runs of taps that the mask kernel can take at once.
inline constexpr int spread_run = 7;

/// Degrees in x of the combining kernel. The variance has twice its model's.
inline constexpr std::array combine_degrees{0, 2, 4, 6, 16};
/// Row filters are applied this many at a time, all even or all odd.
inline constexpr int filter_group = 4;
/// The side of the squares by whose levels a pixel counts as too bright for the combining kernel.
inline constexpr int lift_block = 32;

}  // namespace calotype::convolve
