#include "host/scenes/speckles.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "host/scenes/random.hpp"

namespace calotype::scenes {
namespace {

/// Steele's SplitMix64 finaliser.
std::uint64_t mix(std::uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

/// One bump in each unit cell, of any place and sign. Each is (1 - r^2)^6 out to 1.5 cells, which
/// is near a Gaussian and one cell wide at half its height.
double pattern(Point2 place, std::uint64_t seed) {
  constexpr double reach = 1.5;
  const auto first = [](double value) { return std::llround(std::floor(value - reach)); };
  double sum = 0;
  for (std::int64_t row = first(place.y); row <= first(place.y) + 3; ++row) {
    for (std::int64_t column = first(place.x); column <= first(place.x) + 3; ++column) {
      const std::uint64_t bits = mix(seed + 0x9E3779B97F4A7C15 * (row * 1000003 + column));
      const auto draw = [&](int index) { return (bits >> 16 * index & 0xFFFF) / 65536.0; };
      const double dx = column + draw(0) - place.x;
      const double dy = row + draw(1) - place.y;
      const double fall = std::max(0.0, 1 - (dx * dx + dy * dy) / (reach * reach));
      const double cube = fall * fall * fall;
      sum += (2 * draw(2) - 1) * cube * cube;
    }
  }
  return sum;
}

}  // namespace

Origin origin_under(const Motion& motion) {
  return [motion](Point2 pixel) {
    constexpr double nudge = 1e-3;
    Point2 place = pixel;
    for (int step = 0; step < 50; ++step) {
      const Point2 moved = motion(place);
      const Point2 miss{place.x + moved.x - pixel.x, place.y + moved.y - pixel.y};
      if (std::abs(miss.x) + std::abs(miss.y) < 1e-7) break;
      const Point2 right = motion({place.x + nudge, place.y});
      const Point2 below = motion({place.x, place.y + nudge});
      const double xx = 1 + (right.x - moved.x) / nudge;
      const double xy = (below.x - moved.x) / nudge;
      const double yx = (right.y - moved.y) / nudge;
      const double yy = 1 + (below.y - moved.y) / nudge;
      place.x -= (yy * miss.x - xy * miss.y) / (xx * yy - xy * yx);
      place.y -= (xx * miss.y - yx * miss.x) / (xx * yy - xy * yx);
    }
    return place;
  };
}

Motion rigid_motion(Point2 centre, double degrees, Point2 shift) {
  const double cosine = std::cos(degrees * std::numbers::pi / 180);
  const double sine = std::sin(degrees * std::numbers::pi / 180);
  return [=](Point2 place) {
    const double dx = place.x - centre.x;
    const double dy = place.y - centre.y;
    return Point2{shift.x + (cosine - 1) * dx - sine * dy, shift.y + sine * dx + (cosine - 1) * dy};
  };
}

Array speckles(std::int64_t width, std::int64_t height, const SpeckleStyle& style,
               const Origin& origin) {
  Array image(style.type, {height, width});
  Random random(style.noise_seed);
  const std::uint64_t seed = mix(style.seed);
  visit(style.type, [&]<class T>(T) {
    T* target = image.pointer<T>();
    for (std::int64_t row = 0; row < height; ++row) {
      for (std::int64_t column = 0; column < width; ++column) {
        Point2 place{static_cast<double>(column), static_cast<double>(row)};
        if (origin) place = origin(place);
        const double depth = pattern({place.x / style.diameter, place.y / style.diameter}, seed);
        double grey = 128 + style.brightness + 75 * style.contrast * depth;
        if (style.noise > 0) grey += style.noise * random.normal();
        if constexpr (std::is_integral_v<T>) {
          grey = std::clamp<double>(std::round(grey), std::numeric_limits<T>::min(),
                                    static_cast<double>(std::numeric_limits<T>::max()));
        }
        *target++ = static_cast<T>(grey);
      }
    }
  });
  return image;
}

}  // namespace calotype::scenes
