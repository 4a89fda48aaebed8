// Planes fitted to u and v over a window, and the strain of their gradient.
#pragma once

#include "calotype/strain.hpp"

#include "cuda/dic/matches.hpp"

namespace calotype::dic {

/// Sums over a window's valid points, by term: of 1 to the second degree, and of u and v.
struct WindowSums {
  static constexpr int count = terms_of(2) + 2 * terms_of(1);

  double of[count];

  CALOTYPE_SHARED void add(double dx, double dy, double u, double v) {
    const Monomials<double, 2> powers(dx, dy);
    CALOTYPE_FOR(k, 0, 6) of[k] += powers.of[k];
    CALOTYPE_FOR(k, 0, 6) of[6 + k] += (k < 3 ? u : v) * powers.of[k % 3];
  }
};

/// Fills in e1, e2 and the angle from exx, eyy and exy.
CALOTYPE_SHARED void add_principal_values(StrainPoint& point) {
  constexpr float degrees = 57.29577951F;
  const float half = (point.exx - point.eyy) / 2;
  const float radius = sqrt(half * half + point.exy * point.exy);
  point.e1 = (point.exx + point.eyy) / 2 + radius;
  point.e2 = (point.exx + point.eyy) / 2 - radius;
  point.angle = ::atan2f(point.exy, half) * degrees / 2;
}

CALOTYPE_SHARED StrainPoint no_strain(float x, float y) {
  const float none = not_a_number();
  return {x, y, none, none, none, none, none, none, none};
}

CALOTYPE_SHARED StrainPoint strain_of(float x, float y, double ux, double uy, double vx, double vy,
                                      StrainOptions::Measure measure) {
  using Measure = StrainOptions::Measure;
  // Half of D'D - I, or for Almansi of DD' - I.
  const bool left = measure == Measure::almansi;
  const double square = measure == Measure::small ? 0 : 0.5;
  double xx = ux + square * (ux * ux + (left ? uy * uy : vx * vx));
  double yy = vy + square * (vy * vy + (left ? vx * vx : uy * uy));
  double xy = (uy + vx) / 2 + square * (left ? ux * vx + uy * vy : ux * uy + vx * vy);
  if (measure == Measure::hencky || left) {
    // A function of a symmetric tensor acts on its principal values.
    const auto of = [&](double e) { return left ? e / (1 + 2 * e) : ::log1p(2 * e) / 2; };
    const double mean = (xx + yy) / 2;
    const double half = (xx - yy) / 2;
    const double radius = max(sqrt(half * half + xy * xy), 1e-9);
    const double high = of(mean + radius);
    const double low = of(mean - radius);
    const double slope = (high - low) / (2 * radius);
    xx = (high + low) / 2 + slope * half;
    yy = (high + low) / 2 - slope * half;
    xy *= slope;
  }
  StrainPoint point = no_strain(x, y);
  point.exx = xx;
  point.eyy = yy;
  point.exy = xy;
  point.rotation = 57.29577951F * ::atan2f(vx - uy, 2 + ux + vy);
  add_principal_values(point);
  return point;
}

/// Writes the slopes of u and v along x and y. False with fewer than `least` points, or if they lie
/// nearly on a line.
CALOTYPE_SHARED bool fit_slopes(const WindowSums& sums, double least, double (&slopes)[2][2]) {
  const double* of = sums.of;
  const double xx = of[3] - of[1] * of[1] / of[0];
  const double xy = of[4] - of[1] * of[2] / of[0];
  const double yy = of[5] - of[2] * of[2] / of[0];
  const double area = xx * yy - xy * xy;
  CALOTYPE_FOR(c, 0, 2) {
    const double* moved = of + 6 + 3 * c;
    const double along_x = moved[1] - moved[0] * of[1] / of[0];
    const double along_y = moved[2] - moved[0] * of[2] / of[0];
    slopes[c][0] = (yy * along_x - xy * along_y) / area;
    slopes[c][1] = (xx * along_y - xy * along_x) / area;
  }
  return of[0] >= least && area > 0.01 * (xx + yy) * (xx + yy);
}

CALOTYPE_SHARED StrainPoint fit_strain(float x, float y, const WindowSums& sums, double least,
                                       StrainOptions::Measure measure) {
  double slopes[2][2];
  if (!fit_slopes(sums, least, slopes)) return no_strain(x, y);
  return strain_of(x, y, slopes[0][0], slopes[0][1], slopes[1][0], slopes[1][1], measure);
}

CALOTYPE_SHARED bool is_valid(const DicPoint& point, DicStatus status) {
  return status == DicStatus::ok && is_number(point.u) && is_number(point.v);
}

/// Planes of 1, u and v for the valid points of a grid, with a rim of one zero.
struct FillStrainPlanes {
  const DicPoint* points;
  const DicStatus* status;
  int columns, rows;
  double* planes;

  CALOTYPE_SHARED void operator()(std::int64_t entry) const {
    const int i = static_cast<int>(entry % (columns + 2)) - 1;
    const int j = static_cast<int>(entry / (columns + 2)) - 1;
    const int index = j * columns + i;
    const bool valid =
        i >= 0 && j >= 0 && i < columns && j < rows && is_valid(points[index], status[index]);
    const std::int64_t stride = std::int64_t{columns + 2} * (rows + 2);
    planes[entry] = valid ? 1 : 0;
    planes[stride + entry] = valid ? points[index].u : 0;
    planes[2 * stride + entry] = valid ? points[index].v : 0;
  }
};

struct FitStrain {
  const DicPoint* points;
  const DicStatus* status;
  /// A plane of `count` for each of the WindowSums.
  const double* sums;
  std::int64_t count;
  double least;
  StrainOptions::Measure measure;
  StrainPoint* strains;

  CALOTYPE_SHARED void operator()(std::int64_t index) const {
    WindowSums window;
    CALOTYPE_FOR(k, 0, WindowSums::count) window.of[k] = sums[k * count + index];
    const DicPoint& point = points[index];
    strains[index] = is_valid(point, status[index])
                         ? fit_strain(point.x, point.y, window, least, measure)
                         : no_strain(point.x, point.y);
  }
};

}  // namespace calotype::dic
