// The dense stage of edge detection: derivative filters, magnitude and non-maximum suppression.
#include "cuda/edges/band_layout.hpp"
#include "cuda/edges/geometry.hpp"
#include "generators/common/planes.hpp"
#include "generators/driver/definition.hpp"
#include "generators/edges/derivatives.hpp"

namespace calotype {
namespace edges {
namespace {

using namespace Halide;

class Suppress : public KernelGenerator<Suppress> {
 public:
  GeneratorParam<Field> field{"field",
                              Field::gradient,
                              {{"gradient", Field::gradient},
                               {"colour", Field::colour},
                               {"probability", Field::probability}}};
  GeneratorParam<int> grid{"grid", 2};
  GeneratorParam<int> bits{"bits", 32};
  GeneratorParam<bool> compact{"compact", false};
  GeneratorParam<bool> coupled{"coupled", false};

  /// (x, y, plane), placed as band_layout.hpp says.
  Input<Buffer<void, 3>> smooth{"smooth"};
  /// (k, order, phase along the filter, phase across it).
  Input<Buffer<void, 4>> taps{"taps"};
  Input<double> threshold{"threshold"};
  /// The rounding error of a magnitude, relative to the level of the image.
  Input<double> noise{"noise"};
  /// A peak must bend by more than this part of its height, or a ramp would be full of edges.
  Input<double> least_bend{"least_bend"};
  /// (u, v): the field at each node, with the sign bit set where the node is an edgel's.
  Output<Buffer<void, 2>> ridge{"ridge"};

  void configure() {
    if (field != Field::probability) return;
    // (x, y, plane), both with the origin of `smooth` moved to the centre of its window.
    probability_ = add_input<Buffer<>>("probability", Float(bits), 3);
    orientation_ = add_input<Buffer<>>("orientation", Float(bits), 3);
    oriented_ = add_input<bool>("oriented");
  }

  void generate() {
    const Expr window = compact ? Expr(compact_window) : max(taps.dim(0).extent(), layout::step);
    using Orders = std::vector<Derivatives::Order>;
    d_ = Derivatives(smooth,
                     {taps, window, compact ? compact_window : layout::step, grid, coupled,
                      compact && grid <= 2 && knobs.is("taps", "folded")},
                     field == Field::probability ? Orders{{0, 0}, {2, 0}, {1, 1}, {0, 2}}
                                                 : Orders{{1, 0}, {0, 1}});
    const Var& x = d_.x;
    const Var& a = d_.a;
    const Var& v = d_.v;
    const Slope<Expr> slope = slope_at_node();
    slope_(x, a, v) = {slope.height, slope.direction.x, slope.direction.y};

    const auto near = [&](int du, int dv) {
      return slope_(x + window_offset + (a + du) / grid, (a + du) % grid,
                    v + window_offset * grid + dv);
    };
    const Expr height = near(0, 0)[0];
    const Flanks<Expr> flank = flanks<Expr>({near(0, 0)[1], near(0, 0)[2]},
                                            [&](int du, int dv) { return near(du, dv)[0]; });
    const Expr centre = window_offset + window_lead(window);
    Expr level = abs(smooth(x + centre, v / grid + centre, 0));
    for (int c = 1; c < planes(); ++c)
      level = max(level, abs(smooth(x + centre, v / grid + centre, c)));
    const Expr rounding = real(noise) * (level + height);
    // Of two nodes that tie within rounding, the one on the bright side wins. No flip changes that.
    const Expr bias = rounding * (field == Field::probability ? abs(flank.major) : flank.major);
    const Expr bend = (real(least_bend) * height + 2 * rounding) * abs(flank.major);
    const Expr peak = height > real(threshold) && flank.first_drop >= bias &&
                      flank.second_drop >= -bias && flank.first_drop + flank.second_drop > bend;
    marked_(x, a, v) = with_sign(height, peak);
    nodes_(u_, v) = marked_(u_ / grid, u_ % grid, v);
    ridge(u_, v) = nodes_(u_, v);
    declare_buffers();
  }

  void schedule_cpu() {
    const Var& x = d_.x;
    const Var& a = d_.a;
    const Var& v = d_.v;
    const int lanes = natural_vector_size(ridge.type());
    const Var tile("tile");
    const Var xi("xi");
    // Each tile keeps three rows of slopes in cache.
    ridge.split(u_, x, a, grid, TailStrategy::RoundUp)
        .split(x, tile, x, balanced_tile(ridge.width() / grid, knobs["tile_width"], lanes),
               TailStrategy::ShiftInwards)
        .split(x, x, xi, lanes, TailStrategy::RoundUp)
        .reorder(a, xi, x, v, tile)
        .unroll(a)
        .vectorize(xi)
        .never_partition_all();
    slope_.store_at(ridge, tile)
        .compute_at(ridge, v)
        .fold_storage(v, 4)
        .align_storage(x, lanes)
        .bound(a, 0, grid)
        .split(x, x, xi,
               std::clamp(lanes * knobs["across_vectors"] / grid / (planes() > 1 ? 2 : 1), lanes,
                          layout::least_width(false)),
               TailStrategy::ShiftInwards)
        .reorder(xi, a, x, v)
        .vectorize(xi, lanes)
        .unroll(xi)
        .unroll(a);
    d_.across_sums.accumulate_at({slope_, x}, x, lanes);
    d_.down.compute_at(slope_, v)
        .hoist_storage(ridge, tile)
        .align_storage(x, lanes)
        .split(x, x, xi, lanes * knobs["down_vectors"], TailStrategy::ShiftInwards)
        .vectorize(xi, lanes)
        .unroll(xi);
    d_.down_sums.accumulate_at({d_.down, x}, x, lanes);
  }

  // A block puts its column sums in shared memory. Each thread then walks down four columns of
  // pixels with three rows of slopes in registers, so there is one barrier and no more traffic.
  void schedule_cuda() {
    const Var& x = d_.x;
    const Var& a = d_.a;
    const Var& v = d_.v;
    const int threads_x = knobs["threads_x"];
    int threads_y = knobs["threads_y"];
    int rows = knobs["rows"];
    require_block_fits(knobs);
    // Beyond this, the variants with three planes of doubles would outgrow shared memory.
    Schedule::require(threads_x * threads_y * rows <= 2048,
                      "threads_x * threads_y * rows must be at most 2048");
    // The knobs are tuned for one plane of floats. Variants with more column sums to a node take
    // fewer rows, so that their blocks still fit in shared memory.
    for (int load = planes() * (coupled ? grid : 1) * ridge.type().bytes() / 4; load > 1;
         load /= 2) {
      if (rows % (2 * layout::step) == 0) {
        rows /= 2;
      } else {
        threads_y = std::max(threads_y / 2, 1);
      }
    }
    const Var tx("tx");
    const Var ty("ty");
    const Var ui("ui");
    const Var vi("vi");
    const Var round("round");
    const int thread_nodes = layout::step * grid;
    ridge
        .tile(u_, v, tx, ty, threads_x * thread_nodes, threads_y * rows, TailStrategy::ShiftInwards)
        .tile(tx, ty, ui, vi, thread_nodes, rows)
        .vectorize(ui, layout::step)
        .unroll(ui)
        .gpu_blocks(u_, v)
        .gpu_threads(tx, ty)
        .never_partition_all();
    nodes_.compute_at(ridge, vi).store_in(MemoryType::Register).unroll(u_);
    slope_.store_at(ridge, tx)
        .compute_at(ridge, vi)
        .store_in(MemoryType::Register)
        .bound(a, 0, grid)
        .unroll(x)
        .unroll(a)
        .unroll(v);
    d_.across_sums.accumulate_at({slope_, v}, x, 1);
    stage_in_registers(d_.down.in(d_.across_sums.sums), d_.across_sums.each_step());

    const int down_rows = std::min(knobs["down_rows"], threads_y * rows / grid + 2);
    d_.down.compute_at(ridge, u_)
        .store_in(MemoryType::GPUShared)
        .align_storage(x, layout::step)
        .align_bounds(v, grid)
        .split(x, x, ui, layout::step, TailStrategy::RoundUp)
        .split(v, v, vi, down_rows * grid, TailStrategy::ShiftInwards)
        .reorder(ui, vi, x, v)
        .fuse(x, v, tx)
        .split(tx, round, tx, threads_x * threads_y, TailStrategy::GuardWithIf)
        .split(tx, ty, tx, threads_x)
        .vectorize(ui)
        .unroll(vi)
        .gpu_threads(tx, ty);
    std::vector<VarOrRVar> order{ui, vi, round, d_.c, tx, ty};
    if (coupled) order.insert(order.begin() + 2, a);
    d_.down.reorder(order);
    d_.down_sums.accumulate_at({d_.down, coupled ? a : round}, x, layout::step);
  }

 private:
  int planes() const { return field == Field::colour ? colour_planes : 1; }
  Expr real(const Expr& value) const { return cast(ridge.type(), value); }

  /// A GPU's exact square root takes ten instructions; this one is within two roundings in two.
  Expr length_of(const Vector2<Expr>& vector) const {
    const Expr square = vector.x * vector.x + vector.y * vector.y;
    if (!get_target().has_gpu_feature() || square.type() != Float(32)) return sqrt(square);
    return square * fast_inverse_sqrt(max(square, std::numeric_limits<float>::min()));
  }

  Slope<Expr> slope_at_node() const {
    const auto derivative = [&](int index, int plane = 0) -> Expr {
      return d_.across_sums.sums(d_.x, d_.a, d_.v, plane)[index];
    };
    const auto gradient = [&](int plane) {
      return Vector2<Expr>{derivative(0, plane), derivative(1, plane)};
    };
    if (field == Field::gradient) return {length_of(gradient(0)), gradient(0)};
    if (field == Field::colour) return colour_slope<Expr>({gradient(0), gradient(1), gradient(2)});
    // A trace of the smoothed map puts the peak of a saturated band in its middle.
    const Expr raw = (*probability_)(d_.x, d_.v, 0);
    const Expr angle = (*orientation_)(d_.x, d_.v, 0);
    const Vector2<Expr> normal = ridge_normal(derivative(1), derivative(2), derivative(3));
    return {max(raw + (derivative(0) - raw) / 1024, 0),
            {select(*oriented_, real(fast_cos(cast<float>(angle))), normal.x),
             select(*oriented_, real(fast_sin(cast<float>(angle))), normal.y)}};
  }

  /// On the bits, where fast arithmetic cannot assume that the height is a number: a NaN may carry
  /// either sign, and is never a peak.
  static Expr with_sign(const Expr& height, const Expr& negative) {
    const Type word = UInt(height.type().bits());
    const Expr sign = cast(word, 1) << (word.bits() - 1);
    const Expr size = reinterpret(word, height) & ~sign;
    const Expr finite = size < reinterpret(word, height.type().max());
    return reinterpret(height.type(), select(negative && finite, size | sign, size));
  }

  void declare_buffers() {
    declare_aligned_rows(smooth);
    declare_aligned_rows(taps, layout::step);
    declare_extent_multiple(taps, 0, layout::step);
    if (compact) {
      taps.dim(0).set_extent(compact_window);
      taps.dim(1).set_stride(compact_window);
      taps.dim(2).set_stride(compact_window * derivative_orders);
    }
    declare_aligned_rows(ridge);
    declare_extent_multiple(ridge, 0, layout::step * grid);
    declare_extent_multiple(ridge, 1, grid);
    const int rows = get_target().has_gpu_feature() ? 1084 : 36;
    smooth.set_estimates({{0, 1952}, {0, rows + 12}, {0, planes()}});
    taps.set_estimates({{0, compact_window}, {0, derivative_orders}, {0, grid}, {0, grid}});
    for (auto* number : {&threshold, &noise, &least_bend}) number->set_estimate(1.0);
    ridge.set_estimates({{0, 1936 * grid}, {0, rows * grid}});
  }

  Input<Buffer<>>* probability_ = nullptr;
  Input<Buffer<>>* orientation_ = nullptr;
  Input<bool>* oriented_ = nullptr;
  Var u_{"u"};
  Derivatives d_;
  Func slope_{"slope"};
  Func marked_{"marked"};
  Func nodes_{"nodes"};
};

}  // namespace
}  // namespace edges

KernelDefinition define_kernel() {
  std::vector<KernelDefinition::Variant> variants;
  const auto add = [&](const std::string& kind, const std::string& field, int grid, int bits) {
    const std::string type = fmt::format("float{}", bits);
    variants.push_back({fmt::format("{}_grid{}_f{}", kind, grid, bits),
                        {{"field", field},
                         {"grid", std::to_string(grid)},
                         {"bits", std::to_string(bits)},
                         {"compact", kind == "compact" ? "true" : "false"},
                         {"coupled", kind == "toed" ? "true" : "false"},
                         {"smooth.type", type},
                         {"taps.type", type},
                         {"ridge.type", type}}});
  };
  for (const int grid : {2, 1, 4}) add("compact", "gradient", grid, 32);
  for (const int bits : {32, 64}) {
    for (const int grid : {1, 2, 4}) {
      for (const char* field : {"gradient", "colour"}) add(field, field, grid, bits);
    }
    add("toed", "gradient", 2, bits);
    add("probability", "probability", 1, bits);
  }
  const Knob taps{"taps", {"plain", "folded"}};
  return {.cpu_knobs = {taps,
                        {"tile_width", {64, 128, 256, 512, 1024, 2048, 4096}},
                        {"down_vectors", {1, 2, 3, 4}},
                        {"across_vectors", {2, 4, 8}}},
          .cuda_knobs = {taps,
                         {"threads_x", {8, 16, 32, 64}},
                         {"threads_y", {1, 2, 4, 8}},
                         {"rows", {4, 8, 12, 16, 24, 32}},
                         {"down_rows", {1, 2, 4}}},
          .generator = edges::Suppress::make,
          .variants = variants};
}

}  // namespace calotype
