// Gaussian derivatives on a grid finer than the pixels. The image is never resampled: each phase
// of the grid has its own shifted taps.
#pragma once

#include <Halide.h>

#include <algorithm>
#include <vector>

#include "generators/common/correlation.hpp"

namespace calotype::edges {

struct Derivatives {
  struct Order {
    int x;
    int y;
  };
  struct Filter {
    /// (k, order, phase along the filter, phase across it).
    Halide::Func taps;
    Halide::Expr window;
    int chunk;
    Halide::Expr grid;
    /// Whether the taps depend on the phase across the filter. If not, the last tap of phase 0 is
    /// 0.
    bool coupled;
    /// Adds or subtracts the two samples that share a tap, which halves the products and the taps
    /// to hold. Only for whole and half phases, whose taps are symmetric.
    bool folded = false;

    Halide::Expr length() const { return folded ? window / 2 : window; }

    /// What tap k adds. `sample(k)` is the k-th value of the window.
    template <class Sample>
    Halide::Expr term(const Halide::Expr& k, int order, const Halide::Expr& along,
                      const Halide::Expr& across, const Sample& sample) const {
      const Halide::Expr tap = taps(k, order, along, coupled ? across : 0);
      if (!folded) return tap * sample(k);
      const Halide::Expr partner = window - 2 + along - k;
      if (order % 2 == 1) return tap * (sample(k) - sample(partner));
      return Halide::select(partner == k, tap / 2, tap) * (sample(k) + sample(partner));
    }
  };

  Derivatives() = default;
  /// Columns first: a row of nodes then needs one row of column sums, and no ring of them.
  Derivatives(const Halide::Func& smooth, const Filter& filter, const std::vector<Order>& orders) {
    using Halide::Expr;
    const int column_orders = std::ranges::max(orders, {}, &Order::y).y + 1;
    const int chunk = filter.folded ? filter.chunk / 2 : filter.chunk;
    const Expr b = v % filter.grid;
    const std::vector<Halide::Var> down_axes =
        filter.coupled ? std::vector{x, a, v, c} : std::vector{x, v, c};
    down_sums = Correlation("down_sums", down_axes, filter.length(), chunk, [&](const Expr& k) {
      const auto pixel = [&](const Expr& row) -> Expr {
        return smooth(x, v / filter.grid + row, c);
      };
      std::vector<Expr> terms(column_orders);
      for (int n = 0; n < column_orders; ++n) terms[n] = filter.term(k, n, b, a, pixel);
      return terms;
    });
    down(down_axes) = down_sums.sums(down_axes);
    const bool skips_last = !filter.coupled && Halide::Internal::is_const(filter.window);
    across_sums =
        Correlation("across_sums", {x, a, v, c}, filter.length(), chunk, [&](const Expr& k) {
          std::vector<Expr> terms;
          for (const Order& order : orders) {
            const Expr term = filter.term(k, order.x, a, b, [&](const Expr& column) -> Expr {
              return (filter.coupled ? down(x + column, a, v, c) : down(x + column, v, c))[order.y];
            });
            terms.push_back(skips_last ? Halide::select(a == 0 && k == filter.window - 1, 0, term)
                                       : term);
          }
          return terms;
        });
  }

  /// The node in column x * grid + a and row v has its window's corner at smooth(x, v / grid).
  Halide::Var x{"x"};
  Halide::Var a{"a"};
  Halide::Var v{"v"};
  Halide::Var c{"c"};
  Correlation down_sums;
  Halide::Func down{"down"};
  /// (x, a, v, plane): a value for each of `orders`.
  Correlation across_sums;
};

}  // namespace calotype::edges
