// The differential geometry of an edge. V is a number, a vector of them, or a Halide expression:
// the generators, the CUDA kernel and the CPU twin all use these formulas.
#pragma once

#include "runtime/host_device.hpp"

namespace calotype::edges {

/// What suppression looks for the ridges of.
enum class Field {
  gradient,     ///< The gradient magnitude of one plane.
  colour,       ///< The strongest joint gradient of three planes.
  probability,  ///< The plane itself.
};

inline constexpr int colour_planes = 3;
/// Orientation needs third derivatives; moving them from a node to its edgel needs the fourth.
inline constexpr int derivative_orders = 5;

template <class V>
struct Vector2 {
  V x;
  V y;
};

/// d[m][n] is the derivative of order m in x and n in y, for m + n < derivative_orders.
template <class V>
struct Jet {
  V d[derivative_orders][derivative_orders];
};

/// The value of a field, and a direction of any length across its ridge.
template <class V>
struct Slope {
  V height;
  Vector2<V> direction;
};

/// The larger eigenvalue of [xx xy; xy yy], and its eigenvector.
template <class V>
CALOTYPE_SHARED Slope<V> principal_axis(const V& xx, const V& xy, const V& yy) {
  const V half = (xx - yy) * 0.5F;
  const V radius = sqrt(half * half + xy * xy);
  return {(xx + yy) * 0.5F + radius,
          {select(half >= 0, half + radius, xy), select(half >= 0, xy, radius - half)}};
}

/// Di Zenzo's colour gradient, scaled so that equal planes give the gradient of one.
template <class V>
CALOTYPE_SHARED Slope<V> colour_slope(const Vector2<V> (&gradients)[colour_planes]) {
  const auto& [red, green, blue] = gradients;
  const Slope<V> axis = principal_axis<V>(red.x * red.x + green.x * green.x + blue.x * blue.x,
                                          red.x * red.y + green.x * green.y + blue.x * blue.y,
                                          red.y * red.y + green.y * green.y + blue.y * blue.y);
  // The bright side, by weights near luma's but not equal to them, so that an edge of equal luma
  // keeps one polarity along its length.
  const V rise = (red.x * 4 + green.x * 11 + blue.x * 3) * axis.direction.x +
                 (red.y * 4 + green.y * 11 + blue.y * 3) * axis.direction.y;
  return {sqrt(axis.height / colour_planes),
          {select(rise < 0, -axis.direction.x, axis.direction.x),
           select(rise < 0, -axis.direction.y, axis.direction.y)}};
}

/// The jet of the one mixture of the planes that changes fastest. Its gradient is colour_slope.
template <class V>
CALOTYPE_SHARED Jet<V> mixed_jet(const Jet<V> (&planes)[colour_planes]) {
  Vector2<V> gradients[colour_planes];
  V weights[colour_planes];
  CALOTYPE_UNROLL
  for (int c = 0; c < colour_planes; ++c) gradients[c] = {planes[c].d[1][0], planes[c].d[0][1]};
  const Vector2<V> across = colour_slope(gradients).direction;
  const V size = abs(across.x) + abs(across.y);  // Divided out first, to stay within float's range.
  CALOTYPE_UNROLL
  for (int c = 0; c < colour_planes; ++c) {
    weights[c] = gradients[c].x * (across.x / size) + gradients[c].y * (across.y / size);
  }
  const V norm =
      sqrt((weights[0] * weights[0] + weights[1] * weights[1] + weights[2] * weights[2]) *
           colour_planes);
  CALOTYPE_UNROLL
  for (V& weight : weights) weight = select(size > 0, weight / norm, size);
  Jet<V> mixed;
  CALOTYPE_UNROLL
  for (int m = 0; m < derivative_orders; ++m) {
    CALOTYPE_UNROLL
    for (int n = 0; m + n < derivative_orders; ++n) {
      mixed.d[m][n] = weights[0] * planes[0].d[m][n] + weights[1] * planes[1].d[m][n] +
                      weights[2] * planes[2].d[m][n];
    }
  }
  return mixed;
}

/// The direction across a bright ridge: that of the most negative second derivative.
template <class V>
CALOTYPE_SHARED Vector2<V> ridge_normal(const V& xx, const V& xy, const V& yy) {
  return principal_axis<V>(-xx, -xy, -yy).direction;
}

/// An edge is the zero set of F = fx^2 fxx + 2 fx fy fxy + fy^2 fyy. This is its tangent, which is
/// normal to grad F and not to the image gradient (Kimia, Li, Guo and Tamrakar, PAMI 41(7), 2019).
template <class V>
CALOTYPE_SHARED Vector2<V> third_order_tangent(const Jet<V>& jet) {
  const auto& d = jet.d;
  const V fx = d[1][0];
  const V fy = d[0][1];
  const V trace = d[2][0] + d[0][2];
  const V along_x = 2 * (fx * (d[2][0] * d[2][0] + d[1][1] * d[1][1]) + fy * d[1][1] * trace) +
                    fx * fx * d[3][0] + 2 * fx * fy * d[2][1] + fy * fy * d[1][2];
  const V along_y = 2 * (fy * (d[0][2] * d[0][2] + d[1][1] * d[1][1]) + fx * d[1][1] * trace) +
                    fx * fx * d[2][1] + 2 * fx * fy * d[1][2] + fy * fy * d[0][3];
  return {-along_y, along_x};
}

template <class V>
CALOTYPE_SHARED Jet<V> scaled(const Jet<V>& jet, const V& factor) {
  Jet<V> result;
  CALOTYPE_UNROLL
  for (int m = 0; m < derivative_orders; ++m) {
    CALOTYPE_UNROLL
    for (int n = 0; m + n < derivative_orders; ++n) result.d[m][n] = jet.d[m][n] * factor;
  }
  return result;
}

/// How a node stands above the two points where a line through it leaves its eight neighbours.
/// `first` lies where the direction's larger component is positive.
template <class V>
struct Flanks {
  /// The direction's larger component, with its sign; the drops are multiplied by its size, which
  /// saves a division at every node.
  V major;
  V first_drop;
  V second_drop;
};

/// `height(du, dv)` is the field at a neighbouring node.
template <class V, class Height>
CALOTYPE_SHARED Flanks<V> flanks(const Vector2<V>& direction, const Height& height) {
  const auto level = abs(direction.x) >= abs(direction.y);
  const auto falling = direction.x * direction.y >= 0;
  const V larger = max(abs(direction.x), abs(direction.y));
  const V smaller = min(abs(direction.x), abs(direction.y));
  const V centre = height(0, 0);
  const V north_east = height(1, -1);
  const V south_west = height(-1, 1);
  const V first_axis = select(level, height(1, 0), height(0, 1));
  const V second_axis = select(level, height(-1, 0), height(0, -1));
  const V first_corner = select(falling, height(1, 1), select(level, north_east, south_west));
  const V second_corner = select(falling, height(-1, -1), select(level, south_west, north_east));
  return {select(level, direction.x, direction.y),
          larger * (centre - first_axis) - smaller * (first_corner - first_axis),
          larger * (centre - second_axis) - smaller * (second_corner - second_axis)};
}

}  // namespace calotype::edges
