#include "tests/edges/reference.hpp"

#include <cmath>
#include <numbers>

namespace calotype::test {
namespace {

struct Tap {
  int pixel;
  double t;  // From the pixel to the point.
  std::array<double, 4> g;
};

std::vector<Tap> gaussian_taps(double point, int first, int last, double sigma) {
  std::vector<Tap> taps;
  const double s2 = sigma * sigma;
  for (int pixel = first; pixel <= last; ++pixel) {
    const double t = point - pixel;
    const double g = std::exp(-t * t / (2 * s2)) / (sigma * std::sqrt(2 * std::numbers::pi));
    taps.push_back({pixel,
                    t,
                    {g, -t / s2 * g, (t * t - s2) / (s2 * s2) * g,
                     t * (3 * s2 - t * t) / (s2 * s2 * s2) * g}});
  }
  return taps;
}

std::vector<Tap> standard_taps(double point, double sigma) {
  std::vector<Tap> taps =
      gaussian_taps(point, std::ceil(point - 4.5 * sigma), std::floor(point + 4.5 * sigma), sigma);
  const auto moment = [&](int order, int power) {
    double sum = 0;
    for (const Tap& tap : taps) sum += std::pow(tap.t, power) * tap.g[order];
    return sum;
  };
  const auto add = [&](int order, int other, double factor) {
    for (Tap& tap : taps) tap.g[order] += factor * tap.g[other];
  };
  add(0, 0, 1 / moment(0, 0) - 1);
  for (int order = 1; order < 4; ++order) add(order, 0, -moment(order, 0));
  add(1, 1, -1 / moment(1, 1) - 1);
  for (const int order : {0, 2, 3}) add(order, 1, moment(order, 1));
  return taps;
}

template <class Pixel>
ReferenceDetector::Derivatives convolve(const std::vector<Tap>& in_x, const std::vector<Tap>& in_y,
                                        const Pixel& pixel) {
  ReferenceDetector::Derivatives f{};
  for (const Tap& row : in_y) {
    std::array<double, 4> sums{};
    for (const Tap& column : in_x) {
      const double value = pixel(column.pixel, row.pixel);
      for (int m = 0; m < 4; ++m) sums[m] += value * column.g[m];
    }
    for (int m = 0; m < 4; ++m) {
      for (int n = 0; n < 4; ++n) f[m][n] += sums[m] * row.g[n];
    }
  }
  return f;
}

}  // namespace

ReferenceDetector::ReferenceDetector(const View& image, const EdgeOptions& options)
    : width_(image.columns()),
      height_(image.rows()),
      options_(options),
      toed_(options.method == EdgeOptions::Method::toed) {
  visit(image.type(), [&]<class T>(T) {
    for (int row = 0; row < height_; ++row) {
      for (int column = 0; column < width_; ++column) pixels_.push_back(image.at<T>(row, column));
    }
  });
}

double ReferenceDetector::pixel(int column, int row) const {
  while (column < 0 || column >= width_ || row < 0 || row >= height_) {
    if (toed_) return 0;
    column = column < 0 ? -1 - column : column >= width_ ? 2 * width_ - 1 - column : column;
    row = row < 0 ? -1 - row : row >= height_ ? 2 * height_ - 1 - row : row;
  }
  return pixels_[row * width_ + column];
}

ReferenceDetector::Derivatives ReferenceDetector::derivatives_at(double x, double y) const {
  return convolve(standard_taps(x, options_.sigma), standard_taps(y, options_.sigma),
                  [this](int column, int row) { return pixel(column, row); });
}

ReferenceDetector::Derivatives ReferenceDetector::derivatives_at_node(int u, int v) const {
  const double grid = options_.grid;
  if (!toed_) return derivatives_at(u / grid, v / grid);
  const int radius = std::ceil(4 * options_.sigma) + (u % 2 == 0 && v % 2 == 0 ? 0 : 1);
  return convolve(gaussian_taps(u / grid, u / 2 - radius, u / 2 + radius, options_.sigma),
                  gaussian_taps(v / grid, v / 2 - radius, v / 2 + radius, options_.sigma),
                  [this](int column, int row) { return pixel(column, row); });
}

double ReferenceDetector::orientation(const Derivatives& f) {
  const double fx = f[1][0], fy = f[0][1], fxx = f[2][0], fxy = f[1][1], fyy = f[0][2];
  const double big_fx = 2 * fx * (fxx * fxx + fxy * fxy) + 2 * fy * fxy * (fxx + fyy) +
                        fx * fx * f[3][0] + 2 * fx * fy * f[2][1] + fy * fy * f[1][2];
  const double big_fy = 2 * fy * (fyy * fyy + fxy * fxy) + 2 * fx * fxy * (fxx + fyy) +
                        fx * fx * f[2][1] + 2 * fx * fy * f[1][2] + fy * fy * f[0][3];
  return std::atan2(big_fx, -big_fy);
}

std::vector<ExactEdgel> ReferenceDetector::edgels() const {
  const int grid = options_.grid;
  const int first = toed_ ? 10 : 0;
  const int end_u = toed_ ? 2 * width_ - 10 : (width_ - 1) * grid + 1;
  const int end_v = toed_ ? 2 * height_ - 10 : (height_ - 1) * grid + 1;
  std::vector<Derivatives> nodes;
  for (int v = first - 1; v <= end_v; ++v) {
    for (int u = first - 1; u <= end_u; ++u) nodes.push_back(derivatives_at_node(u, v));
  }
  const auto node = [&](int u, int v) -> const Derivatives& {
    return nodes[(v - first + 1) * (end_u - first + 2) + u - first + 1];
  };
  const auto magnitude = [&](int u, int v) {
    return std::hypot(node(u, v)[1][0], node(u, v)[0][1]);
  };

  std::vector<ExactEdgel> edgels;
  for (int v = first; v < end_v; ++v) {
    for (int u = first; u < end_u; ++u) {
      const Derivatives& f = node(u, v);
      const double m = magnitude(u, v);
      if (m <= options_.threshold.value_or(2)) continue;
      const double nx = f[1][0] / m, ny = f[0][1] / m;
      const int sx = nx >= 0 ? 1 : -1, sy = ny >= 0 ? 1 : -1;
      const bool level = std::abs(nx) >= std::abs(ny);
      const int ex = level ? sx : 0, ey = level ? 0 : sy;
      const double t = level ? std::abs(ny / nx) : std::abs(nx / ny);
      const double plus = (1 - t) * magnitude(u + ex, v + ey) + t * magnitude(u + sx, v + sy);
      const double minus = (1 - t) * magnitude(u - ex, v - ey) + t * magnitude(u - sx, v - sy);
      const double least_bend = toed_ ? 0 : m / std::pow(25 * options_.sigma * grid, 2);
      if (m < plus || m < minus || 2 * m - plus - minus <= least_bend) continue;

      const double s = std::sqrt(1 + t * t);
      const double a = (plus + minus - 2 * m) / (2 * s * s), b = (plus - minus) / (2 * s);
      const double strength = m - b * b / (4 * a);
      double step = -b / (2 * a) / grid;
      if (toed_) {
        edgels.push_back(
            {(u - 1) / 2.0 + step * nx, (v - 1) / 2.0 + step * ny, orientation(f), strength});
        continue;
      }
      const double f2 = nx * nx * f[2][0] + 2 * nx * ny * f[1][1] + ny * ny * f[0][2];
      const double f3 = nx * nx * nx * f[3][0] + 3 * nx * nx * ny * f[2][1] +
                        3 * nx * ny * ny * f[1][2] + ny * ny * ny * f[0][3];
      const double newton = -m * f2 / (m * f3 - f2 * f2);
      if (m * f3 - f2 * f2 < 0 && std::abs(newton) <= std::max(0.5, 1.0 / grid)) step = newton;
      const double x = 1.0 * u / grid + step * nx, y = 1.0 * v / grid + step * ny;
      const Derivatives there = derivatives_at(x, y);
      edgels.push_back({x, y, orientation(there), std::hypot(there[1][0], there[0][1])});
    }
  }
  return edgels;
}

}  // namespace calotype::test
