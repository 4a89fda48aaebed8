#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "calotype/array.hpp"

namespace calotype {

/// The names of a mask's bits. Files number them differently, so everything goes by name.
class MaskPlanes {
 public:
  static constexpr int max_bits = 32;

  /// BAD 0, SAT 1, INTRP 2, CR 3, EDGE 4, DETECTED 5, DETECTED_NEGATIVE 6, SUSPECT 7, NO_DATA 8,
  /// VIGNETTED 9, STREAK 10.
  static MaskPlanes standard();

  /// Empty for a bit that has none.
  const std::string& name(int bit) const { return names_.at(bit); }
  /// Names are compared without regard to letter case.
  std::optional<int> find(std::string_view name) const;
  /// A word with the bit of each name in a list such as "BAD,SAT". Unknown names have none.
  std::uint32_t bits(std::string_view names) const;

  /// Throws if the bit is out of range, or if it or the name is taken by another.
  void define(std::string_view name, int bit);
  /// The name's bit, which is a free one if the name is new. Throws if none is left.
  int add(std::string_view name);

  bool operator==(const MaskPlanes&) const = default;

 private:
  std::array<std::string, max_bits> names_;
};

/// An image with its variance and mask, as in lsst/afw. All three are rows x columns.
template <class Plane>
struct BasicMaskedImage {
  Plane image = {};
  Plane variance = {};  ///< May be left out.
  Plane mask = {};      ///< Integers of up to 32 bits. May be left out.
  /// The coordinates of the first pixel, if this is a cut-out of a larger frame.
  std::int64_t x0 = 0;
  std::int64_t y0 = 0;
  MaskPlanes planes = MaskPlanes::standard();

  BasicMaskedImage<View> view() const { return {image, variance, mask, x0, y0, planes}; }
};

using MaskedView = BasicMaskedImage<View>;
using MaskedImage = BasicMaskedImage<Array>;

}  // namespace calotype
