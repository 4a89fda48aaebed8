// From the matches of subsets to the results of the user's points.
#pragma once

#include "cuda/dic/matches.hpp"

namespace calotype::dic {

/// The arrays of a DicField.
struct FieldArrays {
  DicPoint* points;
  DicStatus* status;
  float* curvatures;  ///< Null at order 1.

  template <int Order>
  CALOTYPE_SHARED Warp<float, Order> load(int index) const {
    const DicPoint& point = points[index];
    const float affine[2][3] = {{point.u, point.ux, point.uy}, {point.v, point.vx, point.vy}};
    return Warp<float, Order>::from([&](int c, int k) {
      return k < 3 ? affine[c][k]
                   : curvatures[6 * std::int64_t{index} + 3 * c + k - 3] / factorial(k);
    });
  }

  template <int Order>
  CALOTYPE_SHARED void store(int index, float x, float y, const Warp<float, Order>& warp,
                             float zncc, float sigma_u, float sigma_v) const {
    const auto& of = warp.of;
    points[index] = {x,        y,        of[0][0], of[1][0], of[0][1], of[0][2],
                     of[1][1], of[1][2], zncc,     sigma_u,  sigma_v};
    CALOTYPE_FOR(c, 0, 2) {
      CALOTYPE_FOR(k, 3, warp.terms) {
        curvatures[6 * std::int64_t{index} + 3 * c + k - 3] = of[c][k] * factorial(k);
      }
    }
  }

  /// From a coefficient of second order to a derivative.
  CALOTYPE_SHARED static float factorial(int term) { return term == 4 ? 1 : 2; }
};

/// u_total(X) = u_before(X) + u(X + u_before(X)), with u from the subset nearest to that place.
template <int Order>
struct ComposeField {
  /// The points: these (x, y), or else the grid's.
  const float* listed;
  Sites points;
  /// Their motion up to the present reference. Null if that is the first.
  FieldArrays before;
  Sites sites;
  Matches matches;
  FieldArrays field;

  CALOTYPE_SHARED void operator()(std::int64_t entry) const {
    using Map = Warp<float, Order>;
    const int index = static_cast<int>(entry);
    const Pixel pixel = listed != nullptr ? Pixel{} : points.centre(index);
    const float x = listed != nullptr ? listed[2 * entry] : pixel.x;
    const float y = listed != nullptr ? listed[2 * entry + 1] : pixel.y;
    const auto fail = [&](DicStatus status, float zncc) {
      const float none = not_a_number();
      field.store(index, x, y, Map::from([&](int, int) { return none; }), zncc, none, none);
      field.status[index] = status;
    };

    const bool updated = before.points != nullptr;
    if (updated && before.status[index] != DicStatus::ok) {
      const DicStatus status = before.status[index];
      const bool mismatched =
          status == DicStatus::not_converged || status == DicStatus::low_correlation;
      return fail(mismatched ? DicStatus::lost : status, not_a_number());
    }
    const Map past = updated ? before.load<Order>(index) : Map::identity();
    const int site =
        updated && sites.list == nullptr ? site_near(x + past.of[0][0], y + past.of[1][0]) : index;
    const float zncc = matches.value(Matches::zncc, site);
    if (matches.status[site] != DicStatus::ok) return fail(matches.status[site], zncc);

    Map warp = matches.load<Order>(Matches::result, site);
    float sigma_u = matches.value(Matches::sigma_u, site);
    float sigma_v = matches.value(Matches::sigma_v, site);
    if (updated || listed != nullptr) {
      const Pixel centre = sites.centre(site);
      warp = chain(past, warp.moved(x - centre.x + past.of[0][0], y - centre.y + past.of[1][0]));
    }
    if (updated) {
      sigma_u = ::hypotf(sigma_u, before.points[index].sigma_u);
      sigma_v = ::hypotf(sigma_v, before.points[index].sigma_v);
    }
    field.store(index, x, y, warp, zncc, sigma_u, sigma_v);
    field.status[index] = DicStatus::ok;
  }

 private:
  /// The nearest corner of the grid's cell, unless that is barred and another is valid.
  CALOTYPE_SHARED int site_near(float x, float y) const {
    const DicGrid& grid = sites.grid;
    const float column = (x - grid.left) / grid.step;
    const float row = (y - grid.top) / grid.step;
    int best = 0;
    float least = __builtin_huge_valf();
    CALOTYPE_FOR(corner, 0, 4) {
      const int i = max(0, min(static_cast<int>(column) + corner % 2, grid.columns - 1));
      const int j = max(0, min(static_cast<int>(row) + corner / 2, grid.rows - 1));
      const DicStatus status = matches.status[j * grid.columns + i];
      const bool barred = status == DicStatus::masked || status == DicStatus::outside;
      const float cost = (i - column) * (i - column) + (j - row) * (j - row) + (barred ? 4 : 0);
      if (cost < least) {
        least = cost;
        best = j * grid.columns + i;
      }
    }
    return best;
  }
};

}  // namespace calotype::dic
