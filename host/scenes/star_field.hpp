// A pair of exposures to subtract, whose truth is known.
#pragma once

#include <cstdint>
#include <vector>

#include "calotype/masked_image.hpp"

namespace calotype::scenes {

struct Star {
  double x;
  double y;
  double flux;
};

/// Gaussian stars with a power law of fluxes, on a sky, with Gaussian noise whose variance is the
/// counts. The template has a round PSF. The science frame's is wider, and its shape and centre
/// drift across the field, as does its sky. The defaults are workload C.
struct StarFieldSettings {
  std::int64_t width = 2048;
  std::int64_t height = 2048;
  std::uint64_t seed = 1;
  double pixels_per_star = 2000;
  double faintest_flux = 300;
  double template_sigma = 1.5;
  double science_sigma = 2.2;  ///< At the centre.
  double template_sky = 100;
  double science_sky = 300;  ///< At the left edge. It rises by 20 to the right one.
  double flux_ratio = 0.8;   ///< Science over template, at the centre.
  double flux_slope = 0;     ///< What that ratio gains from the centre to the right edge.
  /// Sources in the science frame alone, in its flux units.
  std::vector<Star> injected = {};
};

/// The frames have all three planes, with empty u16 masks. A variance is the noise-free image.
struct StarField {
  StarFieldSettings settings;
  std::vector<Star> stars;  ///< As in the template.
  MaskedImage science;
  MaskedImage reference;
};

StarField star_field(const StarFieldSettings& settings = {});

/// Of a difference image on the host, without a border of 20 pixels.
struct DifferenceScores {
  double all;     ///< The mean of D^2 over the noise-free science frame.
  double bright;  ///< The same in 11 x 11 boxes on stars brighter than 5e4.
  /// Between horizontal and between vertical neighbours, with each pixel in units of that noise.
  double neighbour_correlation;
};

DifferenceScores score_difference(const StarField& field, const View& difference);

}  // namespace calotype::scenes
