// From a node that survived suppression to its edgel: the arithmetic that the CUDA kernel and the
// CPU twin share. V is a number or a vector of them, and `Node` fetches the data of that many
// nodes:
//
//   void load(plane, row, column, V (&four)[4])   four samples of the node's window
//   V tap_x(order, k), tap_y(order, k)            the taps of the node's phases
//   V height(du, dv)                              the field at a neighbouring node
//   Vector2<V> given_normal()                     from the caller's orientation map
#pragma once

#include <cstdint>
#include <numbers>

#include "cuda/common/arctangent.hpp"
#include "cuda/edges/band_layout.hpp"
#include "cuda/edges/geometry.hpp"

namespace calotype::edges {

/// What stays the same from band to band.
template <class Real>
struct RefineRules {
  Field field;
  int grid_shift;  ///< The grid factor is 2 to this power.
  int window;
  /// (phase across the filter, phase along it, order, k).
  const Real* taps;
  /// The original's conventions: always the parabola, theta at the node, and half a pixel less.
  bool toed;
  /// Of all the blur that the curvature correction undoes; 0 switches it off.
  Real blur_variance;

  CALOTYPE_SHARED int grid() const { return 1 << grid_shift; }
  CALOTYPE_SHARED int taps_offset(int along, int across) const {
    return ((across << grid_shift) + along) * derivative_orders * window;
  }
};

/// One band's planes, and where its edgels go. Node (u, v) is an element of `ridge`.
template <class Real>
struct BandJob {
  RefineRules<Real> rules;
  const Real* smooth;
  int smooth_pitch;
  std::int64_t smooth_plane;
  const Real* ridge;
  int ridge_pitch;
  const Real* orientation;  ///< With the origin of `ridge`; may be null.
  int orientation_pitch;
  /// The nodes to look at.
  int first_u, end_u, first_v, end_v;
  /// The band's first row in the image.
  int top;

  Real* edgels;
  Real* curvature_shifts;  ///< May be null.
  std::int64_t capacity;   ///< Edgels beyond this are counted, but not written.
  Real* map_x;             ///< Whole-image maps of position by node; may be null.
  Real* map_y;
  int map_pitch;

  CALOTYPE_SHARED int window_corner(int u, int v) const {
    return ((v >> rules.grid_shift) + window_offset) * smooth_pitch + (u >> rules.grid_shift) +
           window_offset;
  }
  /// The node's indices in the whole image.
  CALOTYPE_SHARED int image_u(int u) const { return u - (ridge_margin << rules.grid_shift); }
  CALOTYPE_SHARED int image_v(int v) const { return v + (top - ridge_margin) * rules.grid(); }

  CALOTYPE_SHARED void store_extras(std::int64_t index, int u, int v, Real x, Real y,
                                    Real shift) const {
    if (curvature_shifts != nullptr) curvature_shifts[index] = shift;
    if (map_x == nullptr) return;
    const std::int64_t node = std::int64_t{image_v(v)} * map_pitch + image_u(u);
    map_x[node] = x;
    map_y[node] = y;
  }
};

template <class V>
struct RefinedEdgel {
  V x;
  V y;
  V theta;
  V strength;
  V curvature_shift;
};

/// All derivatives at the node: each row of the window by every order in x, then down the rows.
template <class V, class Node>
CALOTYPE_SHARED Jet<V> jet_at(const Node& node, int plane, int window) {
  constexpr int rows_at_once = 2;  // They share each tap, and give the adders independent work.
  Jet<V> jet;
  CALOTYPE_UNROLL
  for (int m = 0; m < derivative_orders; ++m) {
    CALOTYPE_UNROLL
    for (int n = 0; m + n < derivative_orders; ++n) jet.d[m][n] = 0;
  }
  for (int row = 0; row < window; row += rows_at_once) {
    V sums[rows_at_once][derivative_orders] = {};
    for (int column = 0; column < window; column += 4) {
      V samples[rows_at_once][4];
      CALOTYPE_UNROLL
      for (int j = 0; j < rows_at_once; ++j) node.load(plane, row + j, column, samples[j]);
      CALOTYPE_UNROLL
      for (int k = 0; k < 4; ++k) {
        CALOTYPE_UNROLL
        for (int m = 0; m < derivative_orders; ++m) {
          const V tap = node.tap_x(m, column + k);
          CALOTYPE_UNROLL
          for (int j = 0; j < rows_at_once; ++j) sums[j][m] += tap * samples[j][k];
        }
      }
    }
    CALOTYPE_UNROLL
    for (int n = 0; n < derivative_orders; ++n) {
      CALOTYPE_UNROLL
      for (int j = 0; j < rows_at_once; ++j) {
        const V tap = node.tap_y(n, row + j);
        CALOTYPE_UNROLL
        for (int m = 0; m + n < derivative_orders; ++m) jet.d[m][n] += tap * sums[j][m];
      }
    }
  }
  return jet;
}

/// The jet a small step away, by Taylor's series as far as the known orders reach.
template <class V>
CALOTYPE_SHARED Jet<V> moved(const Jet<V>& jet, const Vector2<V>& step) {
  Jet<V> result = jet;
  Jet<V> term = jet;
  CALOTYPE_UNROLL
  for (int power = 1; power <= 2; ++power) {
    const Vector2<V> part{step.x * (1.0F / power), step.y * (1.0F / power)};
    CALOTYPE_UNROLL
    for (int m = 0; m + power < derivative_orders; ++m) {
      CALOTYPE_UNROLL
      for (int n = 0; m + n + power < derivative_orders; ++n) {
        term.d[m][n] = part.x * term.d[m + 1][n] + part.y * term.d[m][n + 1];
        result.d[m][n] += term.d[m][n];
      }
    }
  }
  return result;
}

template <class V>
struct Peak {
  V distance;  ///< From the node along the normal, in pixels.
  V height;
};

/// The top of the parabola through the node and its two flanks.
template <class V, class Node>
CALOTYPE_SHARED Peak<V> parabola_peak(const Node& node, const Vector2<V>& unit_normal,
                                      const V& spacing) {
  const Flanks<V> flank = flanks(unit_normal, [&](int du, int dv) { return node.height(du, dv); });
  const V bend = flank.first_drop + flank.second_drop;
  const V lean = flank.second_drop - flank.first_drop;
  // In flank distances. Suppression keeps this within a half, but for a tie within rounding.
  const V part = select(bend > 0, min(max(lean / (2 * bend), V(-0.5F)), V(0.5F)), V(0));
  return {part * spacing / flank.major, node.height(0, 0) + part * lean / (4 * abs(flank.major))};
}

/// Smoothing pulls a circle in by s^2 k / 2 - 3 s^4 k^3 / 8, where k is the curvature that is seen
/// (from the series of the Bessel function I1). At a corner k is held where that is largest.
template <class V>
CALOTYPE_SHARED V curvature_shift(const Jet<V>& jet, const Vector2<V>& normal, const V& variance) {
  const auto& d = jet.d;
  const V along = normal.y * normal.y * d[2][0] - 2 * normal.x * normal.y * d[1][1] +
                  normal.x * normal.x * d[0][2];
  const V limit = 2 / (3 * sqrt(variance));
  const V curvature = min(max(along / (normal.x * d[1][0] + normal.y * d[0][1]), -limit), limit);
  return variance * curvature * (0.5F - 0.375F * variance * curvature * curvature);
}

template <class Real, class V>
CALOTYPE_SHARED V angle_of(const Vector2<V>& direction) {
  if constexpr (sizeof(Real) == sizeof(float)) {
    return float_atan2(direction.y, direction.x);
  } else {
    return atan2(direction.y, direction.x);
  }
}

template <class V>
CALOTYPE_SHARED V length_of(const Vector2<V>& vector) {
  return sqrt(vector.x * vector.x + vector.y * vector.y);
}

/// A ridge of a probability map: the parabola for the position, and the Hessian there for theta.
template <class Real, class V, class Node>
CALOTYPE_SHARED RefinedEdgel<V> refine_ridge(const BandJob<Real>& job, const Node& node,
                                             const Jet<V>& jet, const Vector2<V>& place) {
  const Vector2<V> across = job.orientation != nullptr
                                ? node.given_normal()
                                : ridge_normal(jet.d[2][0], jet.d[1][1], jet.d[0][2]);
  const V length = length_of(across);
  const Vector2<V> normal{select(length > 0, across.x / length, V(1)),
                          select(length > 0, across.y / length, V(0))};
  const Peak<V> peak = parabola_peak(node, normal, V(1));
  const Vector2<V> step{peak.distance * normal.x, peak.distance * normal.y};
  const Jet<V> there = moved(jet, step);
  const Vector2<V> bend = ridge_normal(there.d[2][0], there.d[1][1], there.d[0][2]);
  const V theta = angle_of<Real>(Vector2<V>{-bend.y, bend.x});
  constexpr Real pi = std::numbers::pi_v<Real>;
  return {place.x + step.x, place.y + step.y,
          select(theta < 0, theta + pi, select(theta < pi, theta, V(0))), peak.height, V(0)};
}

/// A step in brightness or colour.
template <class Real, class V, class Node>
CALOTYPE_SHARED RefinedEdgel<V> refine_step(const RefineRules<Real>& rules, const Node& node,
                                            const Jet<V>& raw_jet, const Vector2<V>& place) {
  // To unit gradient, or the cubes below would leave float's range for very faint or bright data.
  const V magnitude = length_of(Vector2<V>{raw_jet.d[1][0], raw_jet.d[0][1]});
  const Jet<V> jet = scaled(raw_jet, 1 / magnitude);
  const auto& d = jet.d;
  const Vector2<V> n{d[1][0], d[0][1]};
  const Real spacing = Real{1} / rules.grid();
  if (rules.toed) {
    const Peak<V> peak = parabola_peak(node, n, V(spacing));
    return {place.x + (peak.distance * n.x - 0.5F), place.y + (peak.distance * n.y - 0.5F),
            angle_of<Real>(third_order_tangent(jet)), peak.height, V(0)};
  }

  // A Newton step on the logarithm of the magnitude, which is exact for a Gaussian profile.
  const V second = n.x * n.x * d[2][0] + 2 * n.x * n.y * d[1][1] + n.y * n.y * d[0][2];
  const V third = n.x * n.x * (n.x * d[3][0] + 3 * n.y * d[2][1]) +
                  n.y * n.y * (n.y * d[0][3] + 3 * n.x * d[1][2]);
  const V bend = third - second * second;
  Peak<V> peak;
  peak.distance = -second / bend;
  peak.height = magnitude + magnitude * second * peak.distance * 0.5F;
  const auto failed = !(bend < 0 && abs(peak.distance) <= max(Real{0.5}, spacing));
  if (any(failed)) {
    const Peak<V> fallback = parabola_peak(node, n, V(spacing));
    peak = {select(failed, fallback.distance, peak.distance),
            select(failed, fallback.height, peak.height)};
  }

  const Jet<V> there = moved(jet, {peak.distance * n.x, peak.distance * n.y});
  const V shift =
      rules.blur_variance > 0 ? curvature_shift(there, n, V(rules.blur_variance)) : V(0);
  return {place.x + (peak.distance + shift) * n.x, place.y + (peak.distance + shift) * n.y,
          angle_of<Real>(third_order_tangent(there)), peak.height, shift};
}

/// `place` is the node's position in the image. With `Compact` the window's size is a constant.
template <Field Kind, bool Compact, class Real, class V, class Node>
CALOTYPE_SHARED RefinedEdgel<V> refine(const BandJob<Real>& job, const Node& node,
                                       const Vector2<V>& place) {
  const int window = Compact ? compact_window : job.rules.window;
  if constexpr (Kind == Field::colour) {
    Jet<V> planes[colour_planes];
    for (int c = 0; c < colour_planes; ++c) planes[c] = jet_at<V>(node, c, window);
    return refine_step(job.rules, node, mixed_jet(planes), place);
  } else if constexpr (Kind == Field::probability) {
    return refine_ridge(job, node, jet_at<V>(node, 0, window), place);
  } else {
    return refine_step(job.rules, node, jet_at<V>(node, 0, window), place);
  }
}

/// Calls `body.template operator()<Kind, Compact>()` for the rules' case.
template <class Real, class Body>
[[gnu::always_inline]] inline void with_refinement(const RefineRules<Real>& rules,
                                                   const Body& body) {
  if (rules.field == Field::colour) return body.template operator()<Field::colour, false>();
  if (rules.field == Field::probability) {
    return body.template operator()<Field::probability, false>();
  }
  if constexpr (sizeof(Real) == sizeof(float)) {
    if (rules.window == compact_window) return body.template operator()<Field::gradient, true>();
  }
  body.template operator()<Field::gradient, false>();
}

}  // namespace calotype::edges
