#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "calotype/dic.hpp"

#include "host/common/same_bytes.hpp"
#include "host/scenes/speckles.hpp"
#include "tests/support/devices.hpp"

namespace calotype::test {

inline Array frame_under(const scenes::Motion& motion, int width, int height,
                         const scenes::SpeckleStyle& style = {}) {
  return scenes::speckles(width, height, style, scenes::origin_under(motion));
}

inline scenes::Motion shift_by(double u, double v) {
  return [=](Point2) { return Point2{u, v}; };
}

/// `inside` where `chosen` holds, and `outside` elsewhere. Both are u8.
template <class Chosen>
Array spliced(const View& inside, const View& outside, const Chosen& chosen) {
  Array image(DType::u8, inside.shape());
  for (int y = 0; y < image.rows(); ++y) {
    for (int x = 0; x < image.columns(); ++x) {
      image.at<std::uint8_t>(y, x) =
          (chosen(x, y) ? inside : outside).template at<std::uint8_t>(y, x);
    }
  }
  return image;
}

inline DicField correlate(const Context& context, const DicOptions& options, const View& reference,
                          const View& frame, const DicRegion& region = {}) {
  Correlator correlator(context, options);
  correlator.start(reference, region);
  return correlator.run(frame);
}

inline std::span<const DicPoint> points_of(const DicField& field) {
  return field.points.span<const DicPoint>();
}

inline DicStatus status_of(const DicField& field, std::size_t index) {
  return static_cast<DicStatus>(field.status.span<std::uint8_t>()[index]);
}

/// Of the valid points against the truth.
struct FieldErrors {
  FieldErrors(const DicField& field, const scenes::Motion& truth) {
    double squares = 0;
    for (const DicPoint& point : points_of(field)) {
      if (std::isnan(point.u)) continue;
      const Point2 moved = truth({point.x, point.y});
      bias = {bias.x + point.u - moved.x, bias.y + point.v - moved.y};
      const double miss = std::hypot(point.u - moved.x, point.v - moved.y);
      squares += miss * miss;
      worst = std::max(worst, miss);
      ++valid;
    }
    bias = {bias.x / valid, bias.y / valid};
    rms = std::sqrt(squares / (2 * valid));
    share = valid / field.points.rows();
  }

  Point2 bias;
  /// Of u and v pooled.
  double rms = 0;
  double worst = 0;
  double valid = 0;
  double share = 0;
};

/// A field as the truth for others at its points. NaN elsewhere.
inline scenes::Motion as_motion(const DicField& field) {
  return [field](Point2 place) {
    const DicGrid& grid = *field.grid;
    const DicPoint& point =
        points_of(field)[std::lround(place.y - grid.top) / grid.step * grid.columns +
                         std::lround(place.x - grid.left) / grid.step];
    return Point2{point.u, point.v};
  };
}

inline bool same_field(const DicField& a, const DicField& b) {
  return same_bytes(a.points, b.points) && same_bytes(a.status, b.status);
}

}  // namespace calotype::test
