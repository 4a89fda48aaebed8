// The dense maps that a user may ask for: gradient, magnitude and third-order orientation.
#include "cuda/common/arctangent.hpp"
#include "cuda/edges/band_layout.hpp"
#include "cuda/edges/geometry.hpp"
#include "generators/common/planes.hpp"
#include "generators/driver/definition.hpp"
#include "generators/edges/derivatives.hpp"

namespace calotype {
namespace edges {
namespace {

using namespace Halide;

class Maps : public KernelGenerator<Maps> {
 public:
  GeneratorParam<int> planes{"planes", 1};

  /// As for edges_suppress.
  Input<Buffer<void, 3>> smooth{"smooth"};
  Input<Buffer<void, 4>> taps{"taps"};
  /// (phase a, x, v, map): node x * grid + a of row v, from the band's own first node. The maps are
  /// those of EdgeMaps; the two of position are filled with NaN.
  Output<Buffer<void, 4>> maps{"maps"};

  void generate() {
    std::vector<Derivatives::Order> orders;
    for (int m = 0; m <= 3; ++m) {
      for (int n = m == 0 ? 1 : 0; m + n <= 3; ++n) orders.push_back({m, n});
    }
    const Expr grid = clamp(taps.dim(2).extent(), 1, 4);
    Func band("band");
    const Var x("x");
    const Var y("y");
    constexpr int margin = ridge_margin + window_offset;
    band(x, y, map_) = smooth(x + margin, y + margin, map_);
    d_ =
        Derivatives(band, {taps, taps.dim(0).extent(), knobs["taps_per_step"], grid, true}, orders);

    const Expr zero = cast(maps.type(), 0);
    Jet<Expr> jets[colour_planes];
    for (int c = 0; c < planes; ++c) {
      for (auto& row : jets[c].d) std::ranges::fill(row, zero);
      for (int i = 0; i < std::ssize(orders); ++i) {
        jets[c].d[orders[i].x][orders[i].y] = d_.across_sums.sums(d_.x, d_.a, d_.v, c)[i];
      }
    }
    const Jet<Expr> jet = planes == 1 ? jets[0] : mixed_jet(jets);
    const Expr magnitude = hypot(jet.d[1][0], jet.d[0][1]);
    const Vector2<Expr> tangent =
        third_order_tangent(scaled(jet, select(magnitude > 0, 1 / magnitude, 0)));
    const Expr theta =
        maps.type() == Float(32) ? float_atan2(tangent.y, tangent.x) : atan2(tangent.y, tangent.x);
    values_(d_.x, d_.a, d_.v) = {jet.d[1][0], jet.d[0][1], magnitude, theta};

    // As bits: fast arithmetic takes a NaN for a value that it may replace.
    const Type bits = UInt(maps.type().bits());
    std::vector<Expr> layers(map_count, bits.max() >> 1);
    for (int i = 0; i < 4; ++i) layers[i] = reinterpret(bits, values_(d_.x, d_.a, d_.v)[i]);
    maps(d_.a, d_.x, d_.v, map_) = reinterpret(maps.type(), mux(map_, layers));

    for (int d = 0; d < 3; ++d) maps.dim(d).set_min(0);
    maps.dim(3).set_bounds(0, map_count);
    smooth.set_estimates({{0, 1952}, {0, 48}, {0, planes}});
    taps.set_estimates({{0, compact_window}, {0, derivative_orders}, {0, 2}, {0, 2}});
    maps.set_estimates({{0, 2}, {0, 1920}, {0, 64}, {0, map_count}});
  }

  void schedule_cpu() {
    const int lanes = natural_vector_size(maps.type());
    const Var xi("xi");
    maps.reorder(d_.a, d_.x, map_, d_.v).unroll(map_).never_partition_all();
    // With a known number of phases, their values are interleaved in registers.
    for (const int grid : {2, 1, 4}) {
      maps.specialize(maps.dim(0).extent() == grid && maps.dim(1).stride() == grid &&
                      maps.dim(1).extent() >= lanes)
          .unroll(d_.a)
          .vectorize(d_.x, lanes, TailStrategy::ShiftInwards);
    }
    values_.compute_at(maps, d_.v)
        .split(d_.x, d_.x, xi, lanes, TailStrategy::RoundUp)
        .vectorize(xi);
    d_.down.compute_at(maps, d_.v)
        .split(d_.x, d_.x, xi, lanes, TailStrategy::ShiftInwards)
        .vectorize(xi);
    d_.across_sums.accumulate_at({values_, d_.x}, d_.x, lanes);
    d_.down_sums.accumulate_at({d_.down, d_.x}, d_.x, lanes);
  }

  void schedule_cuda() {
    const Var tx("tx");
    const Var xi("xi");
    const Var round("round");
    const int threads = knobs["threads"];
    maps.split(d_.x, d_.x, tx, threads, TailStrategy::GuardWithIf)
        .reorder(map_, d_.a, tx, d_.x, d_.v)
        .unroll(map_)
        .gpu_blocks(d_.x, d_.v)
        .gpu_threads(tx)
        .never_partition_all();
    values_.compute_at(maps, d_.a).store_in(MemoryType::Register);
    d_.across_sums.accumulate_at({maps, d_.a}, d_.x, 1);
    d_.down.compute_at(maps, d_.x)
        .store_in(MemoryType::GPUShared)
        .split(d_.x, round, tx, threads, TailStrategy::GuardWithIf)
        .reorder(round, d_.a, d_.v, d_.c, tx)
        .gpu_threads(tx);
    d_.down_sums.accumulate_at({d_.down, round}, d_.x, 1);
  }

 private:
  Var map_{"map"};
  Derivatives d_;
  Func values_{"values"};
};

}  // namespace
}  // namespace edges

KernelDefinition define_kernel() {
  std::vector<KernelDefinition::Variant> variants;
  for (const int bits : {32, 64}) {
    const std::string type = fmt::format("float{}", bits);
    for (const int planes : {1, edges::colour_planes}) {
      variants.push_back({fmt::format("planes{}_f{}", planes, bits),
                          {{"planes", std::to_string(planes)},
                           {"smooth.type", type},
                           {"taps.type", type},
                           {"maps.type", type}}});
    }
  }
  const Knob taps_per_step{"taps_per_step", {1, 2, 4}};
  return {.cpu_knobs = {taps_per_step},
          .cuda_knobs = {taps_per_step, {"threads", {32, 64, 128, 256}}},
          .generator = edges::Maps::make,
          .variants = variants,
          .large_buffers = true};
}

}  // namespace calotype
