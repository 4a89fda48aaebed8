// Beams as headers state them, and as the pixel grid sees them.
#pragma once

#include <optional>
#include <span>

#include "calotype/clean.hpp"

#include "host/io/fits/wcs.hpp"

namespace calotype::io {

inline constexpr double arcseconds_per_degree = 3600;

/// In degrees.
struct SkyBeam {
  double major = 0;  ///< Full widths at half maximum.
  double minor = 0;
  double angle = 0;  ///< From north through east.

  /// From BMAJ, BMIN and BPA, if they are valid.
  static std::optional<SkyBeam> of(const fits::Header& header);
  bool is_valid() const;
  bool operator==(const SkyBeam&) const = default;
};

SkyBeam on_the_sky(const Beam& beam, const fits::Wcs& wcs);
Beam in_pixels(const SkyBeam& beam, const fits::Wcs& wcs);

/// An ellipse that holds them all: the smallest for two, and close to that for more.
Beam common_beam(std::span<const Beam> beams);

}  // namespace calotype::io
