#include "host/io/clean/sky_beam.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace calotype::io {
namespace {

using fits::radians_per_degree;
using Matrix = fits::Wcs::Matrix;

constexpr double pi = std::numbers::pi;

/// The map that makes the beam of a round one of unit width.
Matrix axes_of(const Beam& beam) {
  const double c = std::cos(beam.angle);
  const double s = std::sin(beam.angle);
  return {{{beam.major * c, -beam.minor * s}, {beam.major * s, beam.minor * c}}};
}

/// The ellipse that a linear map makes of another.
Beam mapped(const Beam& beam, const Matrix& map) {
  double xx = 0;
  double xy = 0;
  double yy = 0;
  const Matrix axes = axes_of(beam);
  for (const int axis : {0, 1}) {
    const double x = map[0][0] * axes[0][axis] + map[0][1] * axes[1][axis];
    const double y = map[1][0] * axes[0][axis] + map[1][1] * axes[1][axis];
    xx += x * x;
    xy += x * y;
    yy += y * y;
  }
  const double mean = (xx + yy) / 2;
  const double spread = std::hypot((xx - yy) / 2, xy);
  const double angle = std::atan2(2 * xy, xx - yy) / 2;
  return {std::sqrt(mean + spread), std::sqrt(std::max(mean - spread, 0.0)),
          angle < 0 ? angle + pi : angle};
}

/// Where the first is a unit circle, the answer has the axes of the second, raised to at least 1.
Beam enclosing(const Beam& first, const Beam& second) {
  const Matrix shrink = axes_of({1 / first.major, 1 / first.minor, first.angle});
  const Beam seen = mapped(second, {{{shrink[0][0], shrink[1][0]}, {shrink[0][1], shrink[1][1]}}});
  return mapped({std::max(seen.major, 1.0), std::max(seen.minor, 1.0), seen.angle}, axes_of(first));
}

}  // namespace

std::optional<SkyBeam> SkyBeam::of(const fits::Header& header) {
  const SkyBeam beam{header.number("BMAJ").value_or(0), header.number("BMIN").value_or(0),
                     header.number("BPA").value_or(0)};
  return beam.is_valid() ? std::optional(beam) : std::nullopt;
}

bool SkyBeam::is_valid() const {
  return minor > 0 && major >= minor && major < 180 && std::isfinite(angle);
}

SkyBeam on_the_sky(const Beam& beam, const fits::Wcs& wcs) {
  if (beam.empty()) return {};
  const Beam sky = mapped(beam, wcs.matrix());
  const bool is_round = sky.major - sky.minor <= 1e-9 * sky.major;
  return {sky.major / radians_per_degree, sky.minor / radians_per_degree,
          is_round ? 0 : std::fmod(270 - sky.angle / radians_per_degree, 180)};
}

Beam in_pixels(const SkyBeam& beam, const fits::Wcs& wcs) {
  return mapped({beam.major * radians_per_degree, beam.minor * radians_per_degree,
                 (90 - beam.angle) * radians_per_degree},
                wcs.inverse());
}

Beam common_beam(std::span<const Beam> beams) {
  Beam common =
      std::ranges::max(beams, {}, [](const Beam& beam) { return beam.major * beam.minor; });
  for (const Beam& beam : beams) {
    if (!beam.empty()) common = enclosing(common, beam);
  }
  return common;
}

}  // namespace calotype::io
