// Convolution of one plane with each of a few separable bases, which are then combined.
//
// Fixed filters run along the rows. Down the columns of each filtered plane run weights that are
// polynomials in x and, within a span of rows, a short Chebyshev series in y. The host lists only
// the runs of weights that matter (host/convolve/separation.hpp).
#include "generators/common/planes.hpp"
#include "generators/convolve/polynomials.hpp"
#include "generators/convolve/variants.hpp"
#include "generators/driver/definition.hpp"

namespace calotype {
namespace {

using namespace Halide;
using namespace convolve;

class Combine : public KernelGenerator<Combine> {
 public:
  GeneratorParam<int> degree{"degree", 0};

  /// (x, y): wider than the result by the filters less one, and higher than its whole spans by
  /// `reach`.
  Input<Buffer<float, 2>> plane{"plane"};
  /// (filter, distance from the centre), in whole groups. The centre's weight counts twice.
  Input<Buffer<float, 2>> filters{"filters"};
  /// For each group, 1 if its filters are even and -1 if they are odd.
  Input<Buffer<float, 1>> parities{"parities"};
  /// (0 for the filter or 1 for the first row, run), ordered by the term of the series.
  Input<Buffer<std::int32_t, 2>> runs{"runs"};
  Input<int> reach{"reach"};
  /// Term d has the runs from starts(d) up to starts(d + 1).
  Input<Buffer<std::int32_t, 1>> starts{"starts"};
  /// (row of the span, d): the Chebyshev polynomials.
  Input<Buffer<float, 2>> series{"series"};
  /// (0, (run * "run" + row) * (degree + 1) + power, span).
  Input<Buffer<float, 3>> table{"table"};
  /// (0, power, y): the result is divided by this polynomial, or with `squared` by its square.
  Input<Buffer<float, 3>> divisor{"divisor"};
  Input<bool> squared{"squared"};
  /// The polynomials' variable is (first + x) * scale.
  Input<int> first{"first"};
  Input<float> scale{"scale"};
  Output<Buffer<float, 2>> result{"result"};

  void generate() {
    const int run = knobs["run"];
    const int span = knobs["rows"] * knobs["tiles"];
    const Expr half = filters.dim(1).extent() - 1;
    const Expr groups = parities.dim(0).extent();
    const Expr u = cast<float>(first + x_) * scale;

    distance_ = RDom(0, half + 1, "distance");
    const Expr pair =
        plane(x_ + half + distance_, y_) + parities(g_) * plane(x_ + half - distance_, y_);
    filter_sums_(x_, y_, f_, g_) += filters(g_ * filter_group + f_, distance_) * pair;
    filtered_(x_, y_, f_) = filter_sums_(x_, y_, f_ % filter_group, f_ / filter_group);

    weights_(x_, k_, s_) =
        horner(degree, u, [&](int power) { return table(0, k_ * (degree + 1) + power, s_); });
    run_ = RDom(0, runs.dim(1).extent(), "run");
    run_.where(run_ >= starts(d_) && run_ < starts(d_ + 1));
    const Expr filter = unsafe_promise_clamped(runs(0, k_), 0, groups * filter_group - 1);
    const Expr top = unsafe_promise_clamped(runs(1, k_), 0, reach + 1 - run);
    column_(x_, y_, s_, k_) = filtered_(x_, s_ * span + y_ + top, filter);
    term_(x_, y_, s_, d_) = 0.0F;
    Expr term = term_(x_, y_, s_, d_);
    for (int n = 0; n < run; ++n) {
      term += weights_(x_, run_ * run + n, s_) * column_(x_, y_ + n, s_, run_);
    }
    term_(x_, y_, s_, d_) = term;
    order_ = RDom(0, starts.dim(0).extent() - 1, "order");
    sum_(x_, y_, s_) += series(y_, order_) * term_(x_, y_, s_, order_);
    spans_(x_, y_, s_) = sum_(x_, y_, s_);

    const Expr gain = reciprocal(
        horner(degree, u, [&](int power) { return divisor(0, power, y_); }), get_target());
    result(x_, y_) = spans_(x_, y_ % span, y_ / span) * select(squared, gain * gain, gain);
    spans_.bound(y_, 0, span);
    filtered_.align_bounds(f_, filter_group);
    declare_buffers(span);
  }

  void schedule_cpu() {
    const int lanes = natural_vector_size<float>();
    const Var xi("xi");
    const Var yi("yi");
    const Var fi("fi");
    // Column by column into a buffer, since the rows of a frame may share a few sets of the cache.
    result.vectorize(x_, lanes, TailStrategy::ShiftInwards);
    spans_.compute_root()
        .split(x_, x_, xi, lanes, TailStrategy::RoundUp)
        .split(y_, y_, yi, knobs["rows"])
        .reorder(xi, yi, y_, s_, x_)
        .vectorize(xi)
        .unroll(yi);
    weights_.compute_at(spans_, s_)
        .store_in(MemoryType::Stack)
        .vectorize(x_)
        .unroll(k_, knobs["run"]);
    filtered_.compute_at(spans_, x_)
        .split(y_, y_, yi, knobs["filter_rows"], TailStrategy::ShiftInwards)
        .split(f_, f_, fi, filter_group, TailStrategy::RoundUp)
        .reorder(x_, yi, fi, f_, y_)
        .vectorize(x_)
        .unroll(yi)
        .unroll(fi);
    keep_in_registers({spans_, y_}, {filtered_, f_}, [&](Stage stage) { stage.vectorize(x_); });
  }

  void schedule_cuda() {
    const Var tx("tx");
    const Var ty("ty");
    const Var yi("yi");
    const Var fi("fi");
    const int threads_x = knobs["threads_x"];
    const int threads_y = knobs["threads_y"];
    Schedule::require(threads_x * threads_y * knobs["max_registers"] <= 65536,
                      "threads_x * threads_y * max_registers must be at most 65536");
    result.gpu_tile(x_, y_, tx, ty, threads_x, threads_y, TailStrategy::GuardWithIf)
        .never_partition_all();
    spans_.compute_root()
        .split(y_, y_, yi, knobs["rows"])
        .gpu_tile(x_, s_, tx, ty, threads_x, threads_y, TailStrategy::GuardWithIf)
        .reorder(yi, tx, ty, y_, x_, s_)
        .gpu_blocks(y_)
        .unroll(yi)
        .never_partition_all();
    filtered_.compute_root()
        .split(y_, y_, yi, knobs["filter_rows"], TailStrategy::ShiftInwards)
        .split(f_, f_, fi, filter_group, TailStrategy::RoundUp)
        .gpu_tile(x_, y_, tx, ty, threads_x, threads_y, TailStrategy::GuardWithIf)
        .reorder(yi, fi, f_, tx, ty, x_, y_)
        .unroll(yi)
        .unroll(fi)
        .never_partition_all();
    keep_in_registers({spans_, tx}, {filtered_, f_}, [](const Stage&) {});
    column_.compute_at(term_, run_).store_in(MemoryType::Register).unroll(y_);
  }

 private:
  void keep_in_registers(const LoopLevel& down, const LoopLevel& along,
                         const std::function<void(Stage)>& widen) {
    sum_.compute_at(down).update().reorder(x_, y_, order_);
    term_.compute_at(sum_, order_).update().reorder(x_, y_, run_);
    filter_sums_.compute_at(along).unroll(f_).update().reorder(x_, y_, f_, distance_).unroll(f_);
    for (Func stage : {sum_, term_, filter_sums_}) {
      widen(stage.store_in(MemoryType::Register).unroll(y_));
      widen(stage.update().unroll(y_));
    }
  }

  void declare_buffers(int span) {
    declare_aligned_rows(plane);
    for (auto* buffer : {&filters, &series}) buffer->dim(0).set_min(0).dim(1).set_min(0);
    for (auto* buffer : {&table, &divisor}) declare_table(*buffer, 1);
    parities.dim(0).set_min(0);
    starts.dim(0).set_min(0);
    runs.dim(0).set_bounds(0, 2).dim(1).set_min(0).set_stride(2);
    result.dim(0).set_min(0).dim(1).set_min(0);

    const int rows = span * (get_target().has_gpu_feature() ? 32 : 4);
    const int listed = 300 / knobs["run"];
    plane.set_estimates({{0, 532}, {0, rows + 20}});
    filters.set_estimates({{0, 3 * filter_group}, {0, 11}});
    parities.set_estimates({{0, 3}});
    runs.set_estimates({{0, 2}, {0, listed}});
    reach.set_estimate(20);
    starts.set_estimates({{0, 4}});
    series.set_estimates({{0, span}, {0, 3}});
    table.set_estimates({{0, 1}, {0, listed * knobs["run"] * (degree + 1)}, {0, rows / span}});
    divisor.set_estimates({{0, 1}, {0, degree + 1}, {0, rows}});
    squared.set_estimate(false);
    first.set_estimate(0);
    scale.set_estimate(1.0F);
    result.set_estimates({{0, 512}, {0, rows}});
  }

  Var x_{"x"};
  Var y_{"y"};
  Var f_{"f"};
  Var g_{"g"};
  Var k_{"k"};
  Var s_{"s"};
  Var d_{"d"};
  RDom distance_;
  RDom run_;
  RDom order_;
  Func filter_sums_{"filter_sums"};
  Func filtered_{"filtered"};
  Func column_{"column"};
  Func weights_{"weights"};
  Func term_{"term"};
  Func sum_{"sum"};
  Func spans_{"spans"};
};

}  // namespace

KernelDefinition define_kernel() {
  std::vector<KernelDefinition::Variant> variants;
  variants.reserve(convolve::combine_degrees.size());
  for (const int degree : convolve::combine_degrees) {
    variants.push_back({fmt::format("degree{}", degree), {{"degree", std::to_string(degree)}}});
  }
  // A span is `tiles` times `rows` rows, and a tile of the host `tile_spans` spans.
  const Knob run{"run", {3, 4, 5, 7}};
  return {.cpu_knobs = {run,
                        {"rows", {6, 8, 10, 12, 16, 24}},
                        {"tiles", {1, 2, 3, 4}},
                        {"filter_rows", {2, 3, 4, 6}},
                        {"tile_spans", {2, 3, 4, 6, 8, 12}},
                        {"tile_columns", {128, 256, 512, 1024}}},
          .cuda_knobs = {run,
                         {"rows", {8, 12, 16, 24, 32}},
                         {"tiles", {1}},
                         {"filter_rows", {1, 2, 4}},
                         {"threads_x", {32, 64, 128}},
                         {"threads_y", {1, 2, 4, 8}},
                         {"tile_spans", {16, 32, 64}},
                         {"tile_columns", {1024, 2048, 4096}}},
          .generator = Combine::make,
          .variants = variants};
}

}  // namespace calotype
