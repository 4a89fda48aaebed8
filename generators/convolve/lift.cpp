// Takes out of a plane the pixels that sums of separable terms would smear: those that are not
// finite, and those so much brighter than their surroundings that their rounding would show.
#include "generators/common/planes.hpp"
#include "generators/convolve/variants.hpp"
#include "generators/driver/definition.hpp"

namespace calotype {
namespace {

using namespace Halide;
using convolve::lift_block;

class Lift : public KernelGenerator<Lift> {
 public:
  /// (x, y), the size of the result, and at least one block each way.
  Input<Buffer<float, 2>> plane{"plane"};
  /// A pixel may be 2 to this power times the lowest level within `reach` blocks of its own.
  Input<int> headroom{"headroom"};
  Input<int> reach{"reach"};
  /// The plane, with 0 for each pixel that is lifted out.
  Output<Buffer<float, 2>> rest{"rest"};

  void generate() {
    // Sizes compare as their bits do, and NaN is then the largest.
    const auto size_at = [&](const Expr& x, const Expr& y) {
      return reinterpret<std::int32_t>(plane(x, y)) & 0x7FFFFFFF;
    };
    // The level is that of the faintest cell. Cells are diagonal, so no dead row or column is one.
    const Expr left = min(x_ * lift_block, plane.dim(0).extent() - lift_block);
    const Expr top = min(y_ * lift_block, plane.dim(1).extent() - lift_block);
    cell_row_ = RDom(0, lift_block / cell, "cell_row");
    Expr brightest = 0;
    for (int n = 0; n < cell; ++n) {
      brightest = max(brightest, size_at(left + column_ + n, top + cell_row_ * cell + n));
    }
    column_level_(column_, x_, y_) = largest_finite;
    column_level_(column_, x_, y_) = min(column_level_(column_, x_, y_), brightest);
    across_ = RDom(0, lift_block - cell, "across");
    level_(x_, y_) = minimum(column_level_(across_, x_, y_));

    around_ = RDom(-reach, 2 * reach + 1, -reach, 2 * reach + 1, "around");
    // A neighbour's zeros do not count, or a small hole would lift all the sky around it.
    const Expr nearby = level_(max(x_ + around_.x, 0), max(y_ + around_.y, 0));
    lowest_(x_, y_) = min(level_(x_, y_), minimum(select(nearby == 0, largest_finite, nearby)));

    const Expr margin = headroom << 23;
    const Expr limit = min(lowest_(x_ / lift_block, y_ / lift_block), largest_finite - margin);
    rest(x_, y_) = select(size_at(x_, y_) <= limit + margin, plane(x_, y_), 0.0F);

    declare_aligned_rows(plane);
    declare_aligned_rows(rest);
    declare_extent_multiple(rest, 0, 16);
    plane.dim(0).set_extent(rest.dim(0).extent());
    plane.dim(1).set_extent(rest.dim(1).extent());
    const Region tile{{0, 544}, {0, get_target().has_gpu_feature() ? 1044 : 148}};
    plane.set_estimates(tile);
    headroom.set_estimate(6);
    reach.set_estimate(1);
    rest.set_estimates(tile);
  }

  void schedule_cpu() {
    const int lanes = natural_vector_size<float>();
    const Var xi("xi");
    const Var yi("yi");
    rest.split(y_, y_, yi, lift_block, TailStrategy::GuardWithIf)
        .split(x_, x_, xi, std::min(lanes * knobs["vectors"], 16), TailStrategy::RoundUp)
        .vectorize(xi);
    lowest_.compute_at(rest, y_);
    level_.compute_root();
    column_level_.compute_at(level_, x_).vectorize(column_, cell);
    column_level_.update().vectorize(column_, cell);
  }

  void schedule_cuda() {
    const Var tx("tx");
    const Var ty("ty");
    const Var xi("xi");
    rest.split(x_, x_, xi, layout::step, TailStrategy::RoundUp)
        .vectorize(xi)
        .gpu_tile(x_, y_, tx, ty, 32, knobs["threads_y"], TailStrategy::GuardWithIf)
        .never_partition_all();
    lowest_.compute_root().gpu_tile(x_, y_, tx, ty, 8, 8, TailStrategy::GuardWithIf);
    level_.compute_root().gpu_tile(x_, y_, tx, ty, 1, 1);
    column_level_.compute_at(level_, x_).gpu_threads(column_);
    column_level_.update().gpu_threads(column_);
  }

 private:
  static constexpr int cell = 8;
  static constexpr int largest_finite = 0x7F7FFFFF;

  Var x_{"x"};
  Var y_{"y"};
  Var column_{"column"};
  RDom cell_row_;
  RDom across_;
  RDom around_;
  Func column_level_{"column_level"};
  Func level_{"level"};
  Func lowest_{"lowest"};
};

}  // namespace

KernelDefinition define_kernel() {
  return {.cpu_knobs = {{"vectors", {1, 2}}},
          .cuda_knobs = {{"threads_y", {2, 4, 8}}},
          .generator = Lift::make,
          .variants = {{"f32", {}}}};
}

}  // namespace calotype
