// The highest score in each segment: eight points along a row of a lattice.
#include "generators/common/dense.hpp"

namespace calotype {
namespace {

using namespace Halide;

class Maxima : public KernelGenerator<Maxima> {
 public:
  /// (x, y, channel). The score is the weight times the size of the channels' sum, or with
  /// `positive` times the sum itself. Blanks score 0.
  Input<Buffer<float, 3>> values{"values"};
  Input<Buffer<float, 2>> weights{"weights"};
  Input<bool> positive{"positive"};
  /// (x / 8, y).
  Output<Buffer<float, 2>> maxima{"maxima"};

  void generate() {
    channel_ = RDom(0, values.dim(2).extent());
    const Expr column = min(likely(x_), weights.dim(0).extent() - 1);
    const Expr value = values(column, y_, channel_);
    sum_(x_, y_) += select(is_number(value), value, 0.0F);
    score_(x_, y_) = weights(column, y_) * select(positive, sum_(x_, y_), abs(sum_(x_, y_)));
    lane_ = RDom(0, 8);
    best_(x_, y_) = 0.0F;
    best_(x_, y_) = max(best_(x_, y_), score_(8 * x_ + lane_, y_));
    maxima(x_, y_) = best_(x_, y_);
    declare_planes(weights, maxima);
    values.dim(0).set_min(0).dim(1).set_min(0).dim(2).set_min(0);
    values.set_estimates({{0, 8192}, {0, 1024}, {0, 1}});
    positive.set_estimate(false);
  }

  void schedule_cpu() {
    const int lanes = natural_vector_size<float>();
    const Var task("task");
    maxima.split(y_, task, y_, knobs["rows"], TailStrategy::GuardWithIf).parallel(task);
    maxima.vectorize(x_, lanes, TailStrategy::GuardWithIf);
    best_.compute_at(maxima, y_)
        .store_in(MemoryType::Stack)
        .vectorize(x_, lanes, TailStrategy::RoundUp);
    best_.update().atomic().vectorize(lane_).vectorize(x_, lanes * knobs["vectors"],
                                                       TailStrategy::RoundUp);
    score_.compute_at(maxima, y_)
        .store_in(MemoryType::Stack)
        .vectorize(x_, lanes, TailStrategy::RoundUp);
    sum_.compute_at(maxima, y_)
        .store_in(MemoryType::Stack)
        .vectorize(x_, lanes, TailStrategy::RoundUp);
    sum_.update().reorder(x_, channel_).vectorize(x_, lanes, TailStrategy::RoundUp);
  }
  void schedule_cuda() {
    spread_on_gpu(maxima, x_, y_, knobs);
    best_.update().unroll(lane_);
  }

 private:
  Var x_{"x"};
  Var y_{"y"};
  RDom channel_;
  RDom lane_;
  Func sum_{"sum"};
  Func score_{"score"};
  Func best_{"best"};
};

}  // namespace

KernelDefinition define_kernel() { return define_dense(Maxima::make); }

}  // namespace calotype
