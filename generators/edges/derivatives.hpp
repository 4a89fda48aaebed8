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
  };

  Derivatives() = default;
  /// Columns first: a row of nodes then needs one row of column sums, and no ring of them.
  Derivatives(const Halide::Func& smooth, const Filter& filter, const std::vector<Order>& orders) {
    using Halide::Expr;
    const int column_orders = std::ranges::max(orders, {}, &Order::y).y + 1;
    const Expr b = v % filter.grid;
    const std::vector<Halide::Var> down_axes =
        filter.coupled ? std::vector{x, a, v, c} : std::vector{x, v, c};
    down_sums =
        Correlation("down_sums", down_axes, filter.window, filter.chunk, [&](const Expr& k) {
          std::vector<Expr> terms(column_orders);
          for (int n = 0; n < column_orders; ++n) {
            terms[n] = filter.taps(k, n, b, filter.coupled ? Expr(a) : 0) *
                       smooth(x, v / filter.grid + k, c);
          }
          return terms;
        });
    down(down_axes) = down_sums.sums(down_axes);
    across_sums =
        Correlation("across_sums", {x, a, v, c}, filter.window, filter.chunk, [&](const Expr& k) {
          const Halide::FuncRef column = filter.coupled ? down(x + k, a, v, c) : down(x + k, v, c);
          std::vector<Expr> terms;
          for (const Order& order : orders) {
            const Expr term = filter.taps(k, order.x, a, filter.coupled ? b : 0) * column[order.y];
            const bool known = !filter.coupled && Halide::Internal::is_const(filter.window);
            terms.push_back(known ? Halide::select(a == 0 && k == filter.window - 1, 0, term)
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
