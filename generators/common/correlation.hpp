#pragma once

#include <Halide.h>

#include <functional>
#include <string>
#include <vector>

namespace calotype {

/// Sums of products over a filter's taps, a chunk of taps to a step, so that neighbouring outputs
/// share the loads of a step. The schedule computes `sums` in the innermost tile of its consumer.
struct Correlation {
  /// The terms that tap k adds, one to each sum.
  using Terms = std::function<std::vector<Halide::Expr>(const Halide::Expr& k)>;

  Correlation() = default;
  /// `taps` is a multiple of `chunk`.
  Correlation(const std::string& name, const std::vector<Halide::Var>& axes,
              const Halide::Expr& taps, int chunk, const Terms& terms)
      : sums(name), step(0, Halide::Internal::simplify(taps / chunk), name + "_step") {
    std::vector<Halide::Expr> zeros;
    for (const Halide::Expr& term : terms(0)) zeros.push_back(Halide::cast(term.type(), 0));
    sums(axes) = Halide::Tuple(zeros);
    const Halide::FuncRef before = sums(axes);
    std::vector<Halide::Expr> totals;
    totals.reserve(zeros.size());
    for (int i = 0; i < std::ssize(zeros); ++i) {
      totals.push_back(zeros.size() == 1 ? Halide::Expr(before) : before[i]);
    }
    for (int k = 0; k < chunk; ++k) {
      const std::vector<Halide::Expr> added = terms(step * chunk + k);
      for (std::size_t i = 0; i < totals.size(); ++i) totals[i] += added[i];
    }
    sums(axes) = Halide::Tuple(totals);
  }

  /// Keeps the sums in registers within `level`: `lanes` wide along `vectorized`, and otherwise
  /// unrolled, all inside the loop over the steps.
  void accumulate_at(const Halide::LoopLevel& level, const Halide::Var& vectorized, int lanes) {
    sums.compute_at(level).store_in(Halide::MemoryType::Register);
    const Halide::Var lane("lane");
    for (Halide::Stage stage : {static_cast<Halide::Stage>(sums), sums.update()}) {
      stage.split(vectorized, vectorized, lane, lanes, Halide::TailStrategy::RoundUp)
          .vectorize(lane);
      for (const Halide::Var& axis : sums.args()) stage.unroll(axis);
    }
    std::vector<Halide::VarOrRVar> order{lane};
    for (const Halide::Var& axis : sums.args()) order.emplace_back(axis);
    order.emplace_back(step);
    sums.update().reorder(order);
  }

  Halide::LoopLevel each_step() const { return {sums, step.x}; }

  Halide::Func sums;
  Halide::RDom step;
};

}  // namespace calotype
