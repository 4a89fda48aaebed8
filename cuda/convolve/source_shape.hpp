#pragma once

#include <cstdint>

#include "cuda/convolve/frame_pixels.hpp"

namespace calotype::convolve {

/// Either is NaN if it could not be measured.
struct SourceShape {
  using Scalar = double;

  double sigma;         ///< Of the round Gaussian that fits best.
  double sky_variance;  ///< From the variance plane, round the source.
};

/// Measures source index / 2 in frame index % 2, by adaptive moments. A Team shares the rows.
struct MeasureShapes {
  FramePixels frames[2];
  const Pixel* sources;  ///< At least `radius` from every edge.
  int radius;
  SourceShape* shapes;

  template <class Team>
  CALOTYPE_SHARED void measure(std::int64_t index) const {
    const FramePixels& frame = frames[index % 2];
    const Pixel source = sources[index / 2];
    const Sky rough = sky_round<Team>(frame, source, 1e30);
    const Sky sky = sky_round<Team>(frame, source, rough.level + 2 * rough.scatter);

    Gaussian weight{0, 0, 4};
    for (int step = 0; step < steps && weight.variance > 0; ++step) {
      weight = refitted<Team>(frame, source, sky.level, weight);
    }
    if (Team::lane() != 0) return;
    shapes[index] = {weight.variance > 0 ? sqrt(weight.variance) : not_a_number(), sky.variance};
  }

 private:
  static constexpr int steps = 5;

  struct Sky {
    double level;
    double scatter;
    double variance;
  };
  struct Gaussian {
    double x;
    double y;
    double variance;
  };

  /// From the good pixels on the rim of the box that are not above `ceiling`.
  template <class Team>
  CALOTYPE_SHARED Sky sky_round(const FramePixels& frame, Pixel source, double ceiling) const {
    double count = 0;
    double sum = 0;
    double squares = 0;
    double variances = 0;
    for (int place = Team::lane(); place < 8 * radius; place += Team::size) {
      // Each side is the last one, turned by a right angle.
      const int side = place / (2 * radius);
      const int sign = side < 2 ? 1 : -1;
      const int along = place % (2 * radius) - radius;
      const int x = source.x + sign * (side % 2 == 0 ? along : radius);
      const int y = source.y + sign * (side % 2 == 0 ? -radius : along);
      const double value = frame.above_sky(x, y);
      if (!(value <= ceiling)) continue;
      count += 1;
      sum += value;
      squares += value * value;
      variances += frame.variance_at(x, y);
    }
    count = Team::sum(count);
    const double level = Team::sum(sum) / count;
    return {level, sqrt(max(Team::sum(squares) / count - level * level, 0.0)),
            Team::sum(variances) / count};
  }

  /// The Gaussian whose moments under `weight` are the source's; of variance 0 if there is none.
  template <class Team>
  CALOTYPE_SHARED Gaussian refitted(const FramePixels& frame, Pixel source, double sky,
                                    Gaussian weight) const {
    const int reach = min(radius, static_cast<int>(4 * sqrt(weight.variance)) + 2);
    const double rate = -0.5 / weight.variance;
    // Along a row, the ratio of one weight to the last changes by a constant factor.
    const double first_u = -reach - weight.x;
    const double first_ratio = ::exp(rate * (2 * first_u + 1));
    const double ratio_factor = ::exp(2 * rate);

    double flux = 0;
    Gaussian moments{0, 0, 0};
    for (int j = Team::lane() - reach; j <= reach; j += Team::size) {
      const double v = j - weight.y;
      double w = ::exp(rate * (first_u * first_u + v * v));
      double ratio = first_ratio;
      for (int i = -reach; i <= reach; ++i) {
        const double u = i - weight.x;
        const double value = w * (frame.above_sky(source.x + i, source.y + j) - sky);
        flux += value;
        moments = {moments.x + value * u, moments.y + value * v,
                   moments.variance + value * (u * u + v * v) / 2};
        w *= ratio;
        ratio *= ratio_factor;
      }
    }
    flux = Team::sum(flux);
    const double du = Team::sum(moments.x) / flux;
    const double dv = Team::sum(moments.y) / flux;
    const double seen = Team::sum(moments.variance) / flux - (du * du + dv * dv) / 2;
    // The product of two Gaussians has the sum of their inverse variances.
    const double widening = 1 / max(1 - seen / weight.variance, 0.25);
    const Gaussian found{weight.x + widening * du, weight.y + widening * dv, widening * seen};
    const bool plausible = flux > 0 && found.variance > 0.1 && found.variance < radius * radius &&
                           max(abs(found.x), abs(found.y)) < 2 + sqrt(found.variance);
    return plausible ? found : Gaussian{0, 0, 0};
  }
};

}  // namespace calotype::convolve
