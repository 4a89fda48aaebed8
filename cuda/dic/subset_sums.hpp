// All that a Gauss-Newton step needs to know of a subset's pixels. The pattern f gives the
// gradient, and g is the image that it is compared with. Both may be less any constant.
#pragma once

#include "cuda/common/ldl.hpp"
#include "cuda/dic/warp.hpp"

namespace calotype::dic {

/// (product, term), as the kernel dic_moments writes them.
template <class T, int Order>
struct PatternSums {
  static constexpr int terms = terms_of(Order);
  static constexpr int tensor_terms = terms_of(2 * Order);
  /// 1, f and ff; then fx, fy, fx f and fy f; then fx fx, fx fy and fy fy.
  static constexpr int slopes = 3;
  static constexpr int tensor = slopes + 4 * terms;
  static constexpr int count = tensor + 3 * tensor_terms;

  /// All but dx and dy is 0 for a pixel that does not count.
  CALOTYPE_SHARED void add(T weight, T f, T fx, T fy, T dx, T dy) {
    const Monomials<T, 2 * Order> powers(dx, dy);
    const T products[] = {fx, fy, fx * f, fy * f, fx * fx, fx * fy, fy * fy};
    of[0] += weight;
    of[1] += f;
    of[2] += f * f;
    CALOTYPE_FOR(k, 0, 4 * terms) of[slopes + k] += products[k / terms] * powers.of[k % terms];
    CALOTYPE_FOR(k, 0, 3 * tensor_terms) {
      of[tensor + k] += products[4 + k / tensor_terms] * powers.of[k % tensor_terms];
    }
  }

  CALOTYPE_SHARED T pixels() const { return of[0]; }
  CALOTYPE_SHARED T mean() const { return of[1] / of[0]; }
  CALOTYPE_SHARED T squares() const { return of[2]; }
  /// Of the squares about the mean.
  CALOTYPE_SHARED T spread() const { return of[2] - of[1] * mean(); }
  CALOTYPE_SHARED T slope(int c, int term) const { return of[slopes + c * terms + term]; }
  CALOTYPE_SHARED T slope_grey(int c, int term) const { return slope(2 + c, term); }
  /// The entry of J J^T for two parameters, each a component and a term.
  CALOTYPE_SHARED T hessian(int c, int term, int other_c, int other_term) const {
    return of[tensor + (c + other_c) * tensor_terms + product_term(term, other_term)];
  }

  T of[count];
};

template <class T, int Order>
struct MatchSums {
  static constexpr int terms = terms_of(Order);
  /// g, gg and f g; then fx g and fy g.
  static constexpr int slopes = 3;
  static constexpr int count = slopes + 2 * terms;

  /// g is 0 for a pixel that does not count.
  CALOTYPE_SHARED void add(T g, T f, T fx, T fy, T dx, T dy) {
    const Monomials<T, Order> powers(dx, dy);
    const T products[] = {fx * g, fy * g};
    of[0] += g;
    of[1] += g * g;
    of[2] += f * g;
    CALOTYPE_FOR(k, 0, 2 * terms) of[slopes + k] += products[k / terms] * powers.of[k % terms];
  }

  CALOTYPE_SHARED T squares() const { return of[1]; }
  CALOTYPE_SHARED T cross() const { return of[2]; }
  CALOTYPE_SHARED T slope_grey(int c, int term) const { return of[slopes + c * terms + term]; }

  T of[count];
};

/// Sums whose k-th value is value(k).
template <class Sums, class Value>
CALOTYPE_SHARED Sums sums_from(const Value& value) {
  Sums sums;
  CALOTYPE_FOR(k, 0, Sums::count) sums.of[k] = value(k);
  return sums;
}

template <class Sums>
CALOTYPE_SHARED Sums zero_sums() {
  return sums_from<Sums>([](int) { return 0.0F; });
}

/// The zero-normalised comparison: with F and G the images less their means, e = G |F| / |G| - F.
template <class T, int Order>
struct Comparison {
  CALOTYPE_SHARED Comparison(const PatternSums<T, Order>& f, const MatchSums<T, Order>& g) {
    mean = g.of[0] / f.pixels();
    spread = g.squares() - g.of[0] * mean;
    gain = sqrt(f.spread() / spread);
    zncc = (g.cross() - f.mean() * g.of[0]) * gain / f.spread();
    pull = Warp<T, Order>::from([&](int c, int term) {
      return gain * (g.slope_grey(c, term) - mean * f.slope(c, term)) -
             (f.slope_grey(c, term) - f.mean() * f.slope(c, term));
    });
  }

  T mean;
  T spread;
  T gain;
  T zncc;
  /// The sums of J e.
  Warp<T, Order> pull;
};

/// The factors of H, the sum of J J^T. u and v are the last unknowns, so that their variances can
/// be read off.
template <class T, int Order>
class NormalEquations {
 public:
  static constexpr int terms = terms_of(Order);
  static constexpr int unknowns = 2 * terms;

  CALOTYPE_SHARED explicit NormalEquations(const PatternSums<T, Order>& sums)
      : factors_([&](int row, int column) {
          return sums.hessian(row % 2, term_of(row), column % 2, term_of(column));
        }),
        noise_scale_(T(2) * sums.spread() / (sums.pixels() - T(unknowns + 2))) {}

  CALOTYPE_SHARED Warp<T, Order> solve(const Warp<T, Order>& sums) const {
    T values[unknowns];
    CALOTYPE_FOR(k, 0, unknowns) values[k] = sums.of[k % 2][term_of(k)];
    factors_.solve(values);
    return Warp<T, Order>::from(
        [&](int c, int term) { return values[2 * (terms - 1 - term) + c]; });
  }

  /// The standard uncertainty of a component of the displacement, from (residual variance) H^-1,
  /// which the warp then turns and stretches.
  CALOTYPE_SHARED T sigma(int c, const Warp<T, Order>& warp, T zncc) const {
    const T along_x = c == 0 ? T(1) + warp.of[0][1] : warp.of[1][1];
    const T along_y = c == 0 ? warp.of[0][2] : T(1) + warp.of[1][2];
    const T mixed = along_y - factors_.lower[unknowns - 1][unknowns - 2] * along_x;
    return sqrt(noise_scale_ * max(T(1) - zncc, T(0)) *
                (along_x * along_x * factors_.inverse_pivots[unknowns - 2] +
                 mixed * mixed * factors_.inverse_pivots[unknowns - 1]));
  }

  CALOTYPE_SHARED T condition() const { return factors_.condition; }

 private:
  CALOTYPE_SHARED static constexpr int term_of(int unknown) { return terms - 1 - unknown / 2; }

  Ldl<T, unknowns> factors_;
  T noise_scale_;
};

}  // namespace calotype::dic
