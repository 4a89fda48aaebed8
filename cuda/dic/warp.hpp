// A subset's displacement as a polynomial about its centre.
#pragma once

#include "cuda/common/unrolled.hpp"

namespace calotype::dic {

/// Terms stand in the order 1, x, y, xx, xy, yy, xxx and so on.
CALOTYPE_SHARED constexpr int terms_of(int degree) { return (degree + 1) * (degree + 2) / 2; }
CALOTYPE_SHARED constexpr int degree_of(int term) {
  return int{term >= 1} + int{term >= 3} + int{term >= 6} + int{term >= 10};
}
CALOTYPE_SHARED constexpr int power_of_y(int term) { return term - terms_of(degree_of(term) - 1); }
CALOTYPE_SHARED constexpr int power_of_x(int term) { return degree_of(term) - power_of_y(term); }
CALOTYPE_SHARED constexpr int product_term(int a, int b) {
  return terms_of(degree_of(a) + degree_of(b) - 1) + power_of_y(a) + power_of_y(b);
}

template <class T, int Degree>
struct Monomials {
  CALOTYPE_SHARED Monomials(T dx, T dy) {
    of[0] = 1;
    CALOTYPE_FOR(term, 1, terms_of(Degree)) {
      const int degree = degree_of(term);
      of[term] = power_of_x(term) > 0 ? of[term - degree] * dx : of[term - degree - 1] * dy;
    }
  }

  T of[terms_of(Degree)];
};

template <class T, int Order>
struct Warp {
  static constexpr int terms = terms_of(Order);

  /// (component, term).
  T of[2][terms];

  template <class Term>
  CALOTYPE_SHARED static Warp from(const Term& term) {
    Warp warp;
    CALOTYPE_FOR(c, 0, 2) { CALOTYPE_FOR(k, 0, terms) warp.of[c][k] = term(c, k); }
    return warp;
  }
  CALOTYPE_SHARED static Warp identity() {
    return from([](int, int) { return T(0); });
  }

  /// The same in another number type or order.
  template <class U, int Other>
  CALOTYPE_SHARED Warp<U, Other> as() const {
    return Warp<U, Other>::from([&](int c, int k) { return k < terms ? U(of[c][k]) : U(0); });
  }

  CALOTYPE_SHARED T at(int c, T dx, T dy) const {
    T detail = of[c][1] * dx + of[c][2] * dy;
    if constexpr (Order == 2) {
      detail = detail + (of[c][3] * dx + of[c][4] * dy) * dx + of[c][5] * dy * dy;
    }
    return of[c][0] + detail;
  }

  /// The same map about a centre that lies (dx, dy) from this one's.
  CALOTYPE_SHARED Warp moved(T dx, T dy) const {
    Warp warp = *this;
    CALOTYPE_FOR(c, 0, 2) {
      warp.of[c][0] = at(c, dx, dy);
      if constexpr (Order == 2) {
        warp.of[c][1] = of[c][1] + T(2) * of[c][3] * dx + of[c][4] * dy;
        warp.of[c][2] = of[c][2] + of[c][4] * dx + T(2) * of[c][5] * dy;
      }
    }
    return warp;
  }

  /// The same map on an image that is `factor` times as large.
  CALOTYPE_SHARED Warp scaled(T factor) const {
    return from([&](int c, int k) {
      return k == 0 ? of[c][k] * factor : k < 3 ? of[c][k] : of[c][k] / factor;
    });
  }

  /// What it does to an area at the centre. Negative if it mirrors.
  CALOTYPE_SHARED T area_ratio() const {
    return (T(1) + of[0][1]) * (T(1) + of[1][2]) - of[0][2] * of[1][1];
  }

  /// Exact for the affine part; to first order for the rest.
  CALOTYPE_SHARED Warp inverse() const {
    Warp warp = from([&](int c, int k) { return -of[c][k]; });
    const T area = of[0][1] * of[1][2] - of[0][2] * of[1][1];
    const T scale = T(-1) / (T(1) + (of[0][1] + of[1][2] + area));
    warp.of[0][1] = (of[0][1] + area) * scale;
    warp.of[0][2] = of[0][2] * scale;
    warp.of[1][1] = of[1][1] * scale;
    warp.of[1][2] = (of[1][2] + area) * scale;
    CALOTYPE_FOR(c, 0, 2) {
      warp.of[c][0] = -(of[c][0] + warp.of[c][1] * of[0][0] + warp.of[c][2] * of[1][0]);
    }
    return warp;
  }

  /// How far it moves a subset of this radius.
  CALOTYPE_SHARED T size(T radius) const {
    T sum = 0;
    CALOTYPE_FOR(k, 0, terms) {
      const T lever = k == 0 ? T(1) : k < 3 ? radius : radius * radius;
      sum = sum + (of[0][k] * of[0][k] + of[1][k] * of[1][k]) * lever * lever;
    }
    return sqrt(sum);
  }

  CALOTYPE_SHARED T distance(const Warp& other, T radius) const {
    return from([&](int c, int k) { return of[c][k] - other.of[c][k]; }).size(radius);
  }
};

/// `first`, and then `second`, whose centre is where `first` takes its own. Higher terms are lost.
template <class T, int Order>
CALOTYPE_SHARED Warp<T, Order> chain(const Warp<T, Order>& first, const Warp<T, Order>& second) {
  Warp<T, Order> both = first;
  const T xx = T(1) + first.of[0][1];
  const T xy = first.of[0][2];
  const T yx = first.of[1][1];
  const T yy = T(1) + first.of[1][2];
  CALOTYPE_FOR(c, 0, 2) {
    const T* outer = second.of[c];
    T* sum = both.of[c];
    sum[0] = sum[0] + outer[0];
    sum[1] = sum[1] + (outer[1] * xx + outer[2] * yx);
    sum[2] = sum[2] + (outer[1] * xy + outer[2] * yy);
    if constexpr (Order == 2) {
      CALOTYPE_FOR(k, 3, 6) sum[k] = sum[k] + outer[1] * first.of[0][k] + outer[2] * first.of[1][k];
      sum[3] = sum[3] + outer[3] * xx * xx + outer[4] * xx * yx + outer[5] * yx * yx;
      sum[4] = sum[4] + T(2) * (outer[3] * xx * xy + outer[5] * yx * yy) +
               outer[4] * (xx * yy + xy * yx);
      sum[5] = sum[5] + outer[3] * xy * xy + outer[4] * xy * yy + outer[5] * yy * yy;
    }
  }
  return both;
}

/// x -> outer(inner(x)), of two warps about one centre.
template <class T, int Order>
CALOTYPE_SHARED Warp<T, Order> compose(const Warp<T, Order>& outer, const Warp<T, Order>& inner) {
  return chain(inner, outer.moved(inner.of[0][0], inner.of[1][0]));
}

using Affine = Warp<float, 1>;

}  // namespace calotype::dic
