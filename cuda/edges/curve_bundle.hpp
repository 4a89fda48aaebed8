// Curve bundles (Tamrakar and Kimia, ICCV 2007): the circular arcs that pass near two edgels.
//
// An arc leaves the anchor with an offset along its normal and a turn from its tangent. A bundle
// holds, for each cell of a table over these two, the interval of curvatures that fit.
#pragma once

#include "cuda/edges/edgel_grid.hpp"

namespace calotype::edges {

template <class Real>
struct BundleTolerances {
  Real position;
  UnitVector<Real> angle;
  Real max_curvature;
};

/// The cells, from the least offset^2 + turn^2 on: the first valid one is a bundle's best fit.
template <class Real>
struct BundleCells {
  /// Copies of the last cell fill `count` up to a multiple of the widest vector, a warp.
  static constexpr int multiple = 32;

  int count;
  const Real* offset;
  const Real* turn;
  const Real* turn_cos;
  const Real* turn_sin;
};

template <class T>
struct CurvatureInterval {
  T low;
  T high;
};

/// What a neighbour asks of the arcs from an anchor. Set in the anchor's frame, where it takes no
/// trigonometry: each sine of the method is a product with a cell's turn.
template <class Real>
class NeighbourConstraint {
 public:
  CALOTYPE_SHARED NeighbourConstraint(const GridEdgel<Real>& anchor, const GridEdgel<Real>& other,
                                      const BundleTolerances<Real>& tolerances)
      : slack_(tolerances.position), max_curvature_(tolerances.max_curvature) {
    const Real dx = anchor.x - other.x;
    const Real dy = anchor.y - other.y;
    distance_squared_ = dx * dx + dy * dy;
    along_ = dx * anchor.tangent_x + dy * anchor.tangent_y;
    across_ = dy * anchor.tangent_x - dx * anchor.tangent_y;

    const Real cos = other.tangent_x * anchor.tangent_x + other.tangent_y * anchor.tangent_y;
    const Real sin = other.tangent_y * anchor.tangent_x - other.tangent_x * anchor.tangent_y;
    // Which end of the tangent's range bounds the curvature from below depends on the side.
    const Real swing_cos = tolerances.angle.x;
    const Real swing_sin = along_ < 0 ? tolerances.angle.y : -tolerances.angle.y;
    low_tangent_ = {cos * swing_cos + sin * swing_sin, sin * swing_cos - cos * swing_sin};
    high_tangent_ = {cos * swing_cos - sin * swing_sin, sin * swing_cos + cos * swing_sin};
  }

  /// A neighbour that may be the anchor's own point rules nothing out.
  CALOTYPE_SHARED bool binds() const { return distance_squared_ >= 4 * slack_ * slack_; }

  /// The curvatures that pass within the tolerances of its position and of its tangent.
  template <class T>
  CALOTYPE_SHARED CurvatureInterval<T> interval(T offset, T turn_cos, T turn_sin) const {
    const T aside = turn_sin * along_ - turn_cos * across_;
    const T scale =
        T(Real{2}) / (offset * (offset - aside * Real{2}) + (distance_squared_ - slack_ * slack_));
    const T low = curvature_to(low_tangent_, offset, turn_cos, turn_sin);
    const T high = curvature_to(high_tangent_, offset, turn_cos, turn_sin);
    return {max(max(low, (aside - offset - slack_) * scale), T(-max_curvature_)),
            min(min(high, (aside - offset + slack_) * scale), T(max_curvature_))};
  }

 private:
  /// Of the arc that has this tangent where it passes the neighbour.
  template <class T>
  CALOTYPE_SHARED T curvature_to(UnitVector<Real> tangent, T offset, T turn_cos, T turn_sin) const {
    const T sine = turn_sin * tangent.x - turn_cos * tangent.y;
    return sine / (T(along_ * tangent.x + across_ * tangent.y) - offset * sine);
  }

  Real slack_;
  Real max_curvature_;
  Real distance_squared_;
  Real along_;
  Real across_;
  UnitVector<Real> low_tangent_;
  UnitVector<Real> high_tangent_;
};

}  // namespace calotype::edges
