// The OR of a mask over a list of offsets, each a pixel or a run of them. A rectangle takes two
// short lists, one after the other.
#include "generators/convolve/variants.hpp"
#include "generators/driver/definition.hpp"

namespace calotype {
namespace {

using namespace Halide;

class Spread : public KernelGenerator<Spread> {
 public:
  /// The rectangle that each offset stands for.
  GeneratorParam<int> columns{"columns", 1};
  GeneratorParam<int> rows{"rows", 1};

  /// (x, y), larger than the result by the largest offsets.
  Input<Buffer<void, 2>> mask{"mask"};
  /// (0 for x or 1 for y, offset).
  Input<Buffer<std::int32_t, 2>> offsets{"offsets"};
  Input<int> reach_x{"reach_x"};
  Input<int> reach_y{"reach_y"};
  /// (x, y): where the bits in `copied` come from instead.
  Input<Buffer<void, 2>> labels{"labels"};
  Input<std::uint32_t> copied{"copied"};
  Output<Buffer<void, 2>> result{"result"};

  void generate() {
    offset_ = RDom(0, offsets.dim(1).extent(), "offset");
    const Var n("n");
    const Expr left = unsafe_promise_clamped(offsets(0, n), 0, reach_x + 1 - columns.value());
    const Expr top = unsafe_promise_clamped(offsets(1, n), 0, reach_y + 1 - rows.value());
    window_(x_, y_, n) = mask(x_ + left, y_ + top);
    bits_(x_, y_) = cast(mask.type(), 0);
    Expr bits = bits_(x_, y_);
    for (int k = 0; k < taps(); ++k) {
      bits = bits | window_(x_ + k % columns.value(), y_ + k / columns.value(), offset_);
    }
    bits_(x_, y_) = bits;
    const Expr kept = cast(mask.type(), copied);
    result(x_, y_) = (bits_(x_, y_) & ~kept) | (labels(x_, y_) & kept);

    offsets.dim(0).set_bounds(0, 2).dim(1).set_min(0).set_stride(2);
    const int height = get_target().has_gpu_feature() ? 2048 : 128;
    const auto declare = [&](auto& plane, int margin) {
      plane.dim(0).set_min(0).dim(1).set_min(0);
      plane.set_estimates({{0, 2048 + margin}, {0, height + margin}});
    };
    declare(mask, 20);
    declare(labels, 0);
    declare(result, 0);
    offsets.set_estimates({{0, 2}, {0, 21 / taps()}});
    reach_x.set_estimate(20);
    reach_y.set_estimate(20);
    copied.set_estimate(0U);
  }

  void schedule_cpu() {
    const Var xi("xi");
    const Var yi("yi");
    result.tile(x_, y_, xi, yi, knobs["columns"], knobs["rows"], TailStrategy::ShiftInwards)
        .vectorize(xi)
        .unroll(yi);
    keep_in_registers({result, x_});
    bits_.vectorize(x_).update().vectorize(x_);
  }

  void schedule_cuda() {
    const Var tx("tx");
    const Var ty("ty");
    const Var yi("yi");
    result.split(y_, y_, yi, knobs["rows"], TailStrategy::ShiftInwards)
        .gpu_tile(x_, y_, tx, ty, knobs["threads_x"], knobs["threads_y"], TailStrategy::GuardWithIf)
        .reorder(yi, tx, ty, x_, y_)
        .unroll(yi)
        .never_partition_all();
    Schedule::require(knobs["threads_x"] * knobs["threads_y"] * knobs["max_registers"] <= 65536,
                      "threads_x * threads_y * max_registers must be at most 65536");
    keep_in_registers({result, tx});
    if (taps() > 1) {
      window_.compute_at(bits_, offset_).store_in(MemoryType::Register).unroll(x_).unroll(y_);
    }
  }

 private:
  int taps() const { return columns.value() * rows.value(); }

  void keep_in_registers(const LoopLevel& level) {
    bits_.compute_at(level).store_in(MemoryType::Register).unroll(y_);
    bits_.update().reorder(x_, y_, offset_).unroll(y_);
  }

  Var x_{"x"};
  Var y_{"y"};
  RDom offset_;
  Func window_{"window"};
  Func bits_{"bits"};
};

}  // namespace

KernelDefinition define_kernel() {
  constexpr int run = convolve::spread_run;
  std::vector<KernelDefinition::Variant> variants;
  for (const std::string bits : {"16", "32"}) {
    for (const auto& [columns, rows] : {std::pair(1, 1), {run, 1}, {1, run}}) {
      const std::string type = "uint" + bits;
      variants.push_back({fmt::format("u{}_{}x{}", bits, columns, rows),
                          {{"mask.type", type},
                           {"labels.type", type},
                           {"result.type", type},
                           {"columns", std::to_string(columns)},
                           {"rows", std::to_string(rows)}}});
    }
  }
  return {.cpu_knobs = {{"columns", {16, 32, 64}}, {"rows", {1, 2, 4}}},
          .cuda_knobs = {{"threads_x", {32, 64, 128, 256}},
                         {"threads_y", {1, 2, 4}},
                         {"rows", {2, 4, 8, 16}}},
          .generator = Spread::make,
          .variants = variants};
}

}  // namespace calotype
