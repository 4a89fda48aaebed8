// Sums of products of two planes over a grid of square windows, weighted by powers of dx and dy.
#include "generators/common/dense.hpp"

namespace calotype {
namespace {

using namespace Halide;

class Moments : public KernelGenerator<Moments> {
 public:
  /// (x, y, plane). Window (i, j) starts at (i * step, j * step); beyond a plane its edge repeats.
  Input<Buffer<void, 3>> left{"left"};
  Input<Buffer<void, 3>> right{"right"};
  /// (side, product): the plane of `left` and of `right`.
  Input<Buffer<int, 2>> factors{"factors"};
  /// (axis, moment): the power of dx and of dy.
  Input<Buffer<int, 2>> powers{"powers"};
  /// (tap, power): the weights along one side of a window.
  Input<Buffer<void, 2>> weights{"weights"};
  Input<int> step{"step"};
  /// (i, j, moment, product).
  Output<Buffer<void, 4>> moments{"moments"};

  void generate() {
    const Expr side = weights.dim(0).extent();
    const Expr zero = cast(moments.type(), 0);
    spacing_ = max(step, 1);
    // Columns are dealt out by their phase, so that neighbouring windows read neighbouring values.
    // A GPU does that best as it reads, laying the phases side by side; a CPU later, when fewer
    // rows are left.
    const bool on_gpu = get_target().has_gpu_feature();
    const Expr cells = (side + spacing_ - 1) / spacing_;
    phase_width_ = max((moments.dim(0).extent() + cells + 6) / 8 * 8, 1);
    const Expr column = on_gpu ? x_ % phase_width_ * spacing_ + x_ / phase_width_ : likely(x_);
    const auto factor = [&](const auto& planes, int which) {
      const auto within = [&](const Expr& index, int d) {
        return clamp(index, planes.dim(d).min(), planes.dim(d).max());
      };
      return planes(within(column, 0), within(y_, 1), within(factors(which, product_), 2));
    };
    products_(x_, y_, product_) = factor(left, 0) * factor(right, 1);

    tap_ = RDom(0, side, "tap");
    down_sums_(x_, y_, power_, product_) = zero;
    down_sums_(x_, y_, power_, product_) +=
        weights(tap_, power_) * products_(x_, y_ * spacing_ + tap_, product_);
    down_(x_, y_, power_, product_) = down_sums_(x_, y_, power_, product_);

    dealt_(x_, phase_, y_, power_, product_) =
        down_(on_gpu ? phase_ * phase_width_ + x_ : x_ * spacing_ + phase_, y_, power_, product_);
    cell_ = RDom(0, cells, 0, spacing_, "cell");
    const Expr tap = cell_.x * spacing_ + cell_.y;
    if (!on_gpu) cell_.where(tap < side);
    const auto power = [&](int axis) {
      return clamp(powers(axis, moment_), 0, weights.dim(1).extent() - 1);
    };
    across_sums_(x_, y_, moment_, product_) = zero;
    // On a GPU, a branch round each tap would keep its loads from going ahead.
    const Expr term =
        weights(on_gpu ? min(tap, side - 1) : unsafe_promise_clamped(tap, 0, side - 1), power(0)) *
        dealt_(x_ + cell_.x, cell_.y, y_, power(1), product_);
    across_sums_(x_, y_, moment_, product_) += on_gpu ? select(tap < side, term, zero) : term;
    moments(x_, y_, moment_, product_) = across_sums_(x_, y_, moment_, product_);

    for (int d = 0; d < 4; ++d) moments.dim(d).set_min(0);
    weights.dim(0).set_min(0).dim(1).set_min(0);
    for (auto* planes : {&left, &right}) planes->set_estimates({{0, 2032}, {0, 569}, {0, 4}});
    factors.set_estimates({{0, 2}, {0, 4}});
    powers.set_estimates({{0, 2}, {0, 3}});
    weights.set_estimates({{0, 33}, {0, 2}});
    step.set_estimate(4);
    moments.set_estimates({{0, 500}, {0, 135}, {0, 3}, {0, 4}});
  }

  void schedule_cpu() {
    const int lanes = natural_vector_size(moments.type());
    const int across = lanes * knobs["across_vectors"];
    const int down = lanes * knobs["down_vectors"];
    const Var xi("xi");
    const Var tile_x("tile_x");
    const Var tile_y("tile_y");
    const Var tile("tile");
    // Tiles are sized in pixels, so that a product stays in cache at any step.
    moments.split(x_, x_, xi, across, TailStrategy::GuardWithIf)
        .split(x_, tile_x, x_, max(knobs["tile_width"] / (across * spacing_), 1),
               TailStrategy::GuardWithIf)
        .split(y_, tile_y, y_, max(knobs["tile_height"] / spacing_, 1), TailStrategy::GuardWithIf)
        .reorder(xi, x_, moment_, y_, product_, tile_x, tile_y)
        .fuse(tile_x, tile_y, tile)
        .vectorize(xi, lanes)
        .parallel(tile)
        .never_partition_all();
    accumulate(across_sums_, {moments, x_}, across, lanes, {cell_.x, cell_.y});
    dealt_.compute_at(moments, y_)
        .hoist_storage(moments, tile)
        .unroll(x_, 4, TailStrategy::RoundUp);
    down_.compute_at(moments, y_)
        .hoist_storage(moments, tile)
        .align_storage(x_, lanes)
        .split(x_, x_, xi, down, TailStrategy::RoundUp)
        .reorder(xi, power_, x_)
        .vectorize(xi, lanes)
        .unroll(xi);
    accumulate(down_sums_, {down_, power_}, down, lanes, {tap_.x});
    products_.compute_at(moments, product_)
        .hoist_storage(moments, tile)
        .align_storage(x_, lanes)
        .vectorize(x_, lanes, TailStrategy::RoundUp)
        .never_partition({y_, product_});
  }

  void schedule_cuda() {
    constexpr int rows = 4;  // Of a thread, which share the loads of the weights.
    const Var plane("plane");
    const Var row("row");
    products_.compute_root()
        .split(x_, phase_, x_, phase_width_, TailStrategy::RoundUp)
        .reorder(phase_, x_);
    spread_on_gpu(products_, x_, y_, knobs).gpu_blocks(product_);

    down_.compute_root()
        .split(y_, y_, row, rows, TailStrategy::RoundUp)
        .unroll(row)
        .reorder(row, power_, x_, y_);
    spread_on_gpu(down_, x_, y_, knobs).gpu_blocks(product_);
    down_sums_.compute_at(down_, power_)
        .store_in(MemoryType::Register)
        .bound_extent(y_, rows)
        .unroll(y_);

    down_sums_.update().reorder(y_, tap_.x).unroll(y_).unroll(tap_.x, 4, TailStrategy::GuardWithIf);

    spread_on_gpu(moments.fuse(moment_, product_, plane), x_, y_, knobs).gpu_blocks(plane);
    across_sums_.update().unroll(cell_.x, 3, TailStrategy::GuardWithIf);
  }

 private:
  /// Keeps `width` sums in registers through the loops of `taps`.
  void accumulate(Func sums, const LoopLevel& level, int width, int lanes,
                  std::vector<VarOrRVar> taps) {
    const Var vector("vector");
    const Var lane("lane");
    sums.compute_at(level).bound_extent(x_, width).store_in(MemoryType::Register);
    for (Stage stage : {static_cast<Stage>(sums), sums.update()}) {
      stage.split(x_, vector, lane, lanes, TailStrategy::RoundUp).vectorize(lane).unroll(vector);
    }
    taps.insert(taps.begin(), {lane, vector});
    sums.update().reorder(taps);
  }

  Var x_{"x"};
  Var y_{"y"};
  Var phase_{"phase"};
  Var power_{"power"};
  Var moment_{"moment"};
  Var product_{"product"};
  Expr spacing_;
  Expr phase_width_;
  RDom tap_;
  RDom cell_;
  Func products_{"products"};
  Func down_sums_{"down_sums"};
  Func down_{"down"};
  Func dealt_{"dealt"};
  Func across_sums_{"across_sums"};
};

KernelDefinition::Variant variant(const std::string& bits) {
  const std::string type = "float" + bits;
  return {
      "f" + bits,
      {{"left.type", type}, {"right.type", type}, {"weights.type", type}, {"moments.type", type}}};
}

}  // namespace

KernelDefinition define_kernel() {
  KernelDefinition definition = define_dense(Moments::make);
  definition.cpu_knobs = {{"across_vectors", {2, 4, 8}},
                          {"down_vectors", {4, 6, 8}},
                          {"tile_width", {128, 256, 512, 1024}},
                          {"tile_height", {64, 128, 256}}};
  definition.variants = {variant("32"), variant("64")};
  definition.large_buffers = true;
  return definition;
}

}  // namespace calotype
