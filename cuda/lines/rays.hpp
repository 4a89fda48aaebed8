// The 2D segments of all views as pairs of rays, which serves every camera model alike.
#pragma once

#include <cstdint>

#include "cuda/common/unrolled.hpp"

namespace calotype::lines {

template <class T>
struct Vec {
  T x, y, z;

  template <class U>
  CALOTYPE_SHARED Vec<U> as() const {
    return {U(x), U(y), U(z)};
  }
  CALOTYPE_SHARED friend Vec operator+(Vec a, Vec b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  CALOTYPE_SHARED friend Vec operator-(Vec a, Vec b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  CALOTYPE_SHARED friend Vec operator*(Vec a, T k) { return {a.x * k, a.y * k, a.z * k}; }
  CALOTYPE_SHARED friend T dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
  CALOTYPE_SHARED friend Vec cross(Vec a, Vec b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  }
  CALOTYPE_SHARED friend T norm(Vec a) { return sqrt(dot(a, a)); }
  CALOTYPE_SHARED friend Vec unit(Vec a) { return a * (T(1) / norm(a)); }
};

/// Views start at multiples of this. Rows that are no segment are NaN.
inline constexpr int view_alignment = 16;
/// A segment within its view.
using Row = std::uint16_t;
inline constexpr Row no_row = 0xFFFF;

struct ViewFrame {
  /// Rounded to a fine grid, so that a model's scale and origin change no float.
  Vec<double> centre;
  int first;
  int count;
  /// The angle of a pixel at the middle of the image, and that of sigma_p.
  float pixel;
  float sigma;
};

/// A column for each number. Directions are unit vectors on the world's axes.
struct Rays {
  /// `pixel` is the angle of a pixel across the segment.
  enum Column { first = 0, second = 3, normal = 6, pixel = 9, columns };

  float* values;
  std::int64_t stride;
  const ViewFrame* views;
  /// Of each `view_alignment` segments.
  const std::int32_t* view_of_group;

  CALOTYPE_SHARED float* at(int column, int index) const {
    return values + column * stride + index;
  }
  CALOTYPE_SHARED int view_of(int index) const { return view_of_group[index / view_alignment]; }

  template <class Load>
  CALOTYPE_SHARED auto vec(int column, int index, const Load& load) const {
    return Vec<decltype(load(values))>{load(at(column, index)), load(at(column + 1, index)),
                                       load(at(column + 2, index))};
  }
  CALOTYPE_SHARED Vec<float> vec(int column, int index) const {
    return {*at(column, index), *at(column + 1, index), *at(column + 2, index)};
  }
};

/// The distances of a segment's ends along their rays. A score of 0 stands for none.
struct Estimate {
  float depths[2];
  float score;
};

}  // namespace calotype::lines
