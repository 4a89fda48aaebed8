// One kernel per pixel, for a small square with no zero tap: unrolled, and with the mask in the
// same pass, since memory bounds it. The taps are listed in raster order.
#include "generators/common/planes.hpp"
#include "generators/convolve/pixel_kernels.hpp"

namespace calotype {
namespace {

using namespace Halide;

class Square : public convolve::PixelKernels<Square> {
 public:
  /// The bits of the mask that spread. The others are copied.
  Input<std::uint32_t> spread{"spread"};

  void configure() {
    const Type word = UInt(variant().mask_bits);
    mask_ = add_input<Buffer<>>("mask", word, 2);
    add_result({word});
  }

  void generate() {
    define_result([&](const Planes& planes) { return sum_over_taps(planes); }, {spread_mask()});
    declare_planes(variant().side, *mask_);
    spread.set_estimate(~0U);
  }

  void schedule_cpu() {
    schedule_rows();
    lines_.compute_at(output(), y_)
        .store_in(MemoryType::Stack)
        .vectorize(x_, natural_vector_size(mask_->type()), TailStrategy::ShiftInwards);
  }

  void schedule_cuda() {
    if (variant().aligned) return schedule_in_vectors();
    for (const auto& window : windows_) share_loads(window.second, {output(), tx_});
    share_loads(lines_, {output(), tx_});
    for (const Step& step : steps_) share_loads(step.sums, {output(), tx_});
    schedule_columns();
  }

 private:
  /// A pixel at a time, a GPU's first-level cache would bound it.
  void schedule_in_vectors() {
    constexpr int step = layout::step;
    const int threads_x = knobs["threads_x"];
    const int threads_y = knobs["threads_y"];
    const Var xi("xi");

    const Var ty("ty");
    const Var half("half");
    // Results go through shared memory: they start two pixels off a vector, and stores that each
    // fill half of a sector would double the traffic.
    output()
        .split(x_, x_, xi, 2, TailStrategy::RoundUp)
        .split(x_, x_, tx_, 2 * threads_x, TailStrategy::ShiftInwards)
        .split(tx_, half, tx_, threads_x)
        .split(y_, y_, ty, threads_y, TailStrategy::ShiftInwards)
        .reorder(xi, half, tx_, ty, x_, y_)
        .vectorize(xi)
        .unroll(half)
        .gpu_blocks(x_, y_)
        .gpu_threads(tx_, ty)
        .never_partition_all();
    require_threads_fit();
    Schedule::require(step * threads_x <= layout::least_width(true),
                      "threads_x must be at most 64");
    Func tile = pixels().in();
    tile.compute_at(output(), x_)
        .store_in(MemoryType::GPUShared)
        .bound_storage(x_, step * threads_x)
        .split(x_, x_, xi, step, TailStrategy::RoundUp)
        .vectorize(xi)
        .gpu_threads(x_, y_);
    const LoopLevel each_row(tile, x_);
    keep_in_registers(each_row, [&](Stage stage) { stage.unroll(x_); });
    // Row by row of the kernel, so that few registers are needed and many threads fit.
    for (auto& [sums, lines] : steps_) {
      sums.compute_at(each_row).store_in(MemoryType::Register).unroll(x_);
      for (const Func& line : lines) stage_in_registers(line, {sums, y_});
      Func coefficients = table.in(sums);
      const Var k = coefficients.args()[1];
      coefficients.compute_at(sums, y_).store_in(MemoryType::Register);
      coefficients.vectorize(k, step).unroll(k);
    }
    stage_in_registers(lines_, each_row);
    stage_in_registers(windows_[0], each_row);

    const auto align = [](auto&& buffer, int multiple) {
      const int rows = buffer.dimensions() - 1;
      buffer.set_host_alignment(multiple * buffer.type().bytes());
      buffer.dim(rows).set_stride(buffer.dim(rows).stride() / multiple * multiple);
    };
    for (auto* plane : {&image, &variance}) align(*plane, step);
    align(*mask_, step);
    align(table, step);
    for (OutputImageParam plane : output().output_buffers()) align(plane, 2);
    OutputImageParam result = output().output_buffers().front();
    declare_extent_multiple(result, 0, step);
  }
  Func sum_over_taps(const Planes& planes) {
    const int side = variant().side;
    const int centre = side * side / 2;
    for (const int plane : planes) windows_[plane](x_, y_) = pixel(plane, x_, y_);
    std::vector<Expr> totals(planes.size());
    const int taps = variant().symmetric ? centre + 1 : side * side;
    for (int j = 0; j * side < taps; ++j) {
      std::map<std::pair<int, int>, Func> lines;
      const auto line = [&](int plane, int row) {
        Func& own = lines[{plane, row}];
        if (!own.defined()) own(x_, y_) = windows_[plane](x_, y_ + row);
        return own;
      };
      for (int tap = j * side; tap < std::min((j + 1) * side, taps); ++tap) {
        add_tap(totals, planes, 1 + tap, variant().symmetric && tap != centre,
                [&](int plane, bool opposite) -> Expr {
                  const int place = opposite ? 2 * centre - tap : tap;
                  return line(plane, place / side)(x_ + place % side, y_);
                });
      }
      Step& step = steps_.emplace_back();
      step.sums(x_, y_) = Tuple(totals);
      for (const auto& entry : lines) step.lines.push_back(entry.second);
      totals = elements(step.sums);
    }
    Func sums("sums");
    sums(x_, y_) = Tuple(totals);
    return sums;
  }

  /// A separable OR, first across the axis that a thread's pixels lie along.
  Expr spread_mask() {
    const int side = variant().side;
    const int dx = by_rows() ? 0 : 1;
    const int dy = 1 - dx;
    Func& words = windows_[0];
    words(x_, y_) = (*mask_)(x_, y_);
    Expr line = words(x_, y_);
    for (int n = 1; n < side; ++n) line = line | words(x_ + n * dx, y_ + n * dy);
    lines_(x_, y_) = line & cast(mask_->type(), spread);
    Expr bits = words(x_ + side / 2, y_ + side / 2);
    for (int n = 0; n < side; ++n) bits = bits | lines_(x_ + n * dy, y_ + n * dx);
    return bits;
  }

  /// The sums up to one row of the kernel, and the lines of pixels that this row adds.
  struct Step {
    Func sums;
    std::vector<Func> lines;
  };

  Input<Buffer<>>* mask_ = nullptr;
  std::vector<Step> steps_;
  std::map<int, Func> windows_;  ///< By plane; 0 is the mask.
  Func lines_{"lines"};
};

}  // namespace

KernelDefinition define_kernel() { return Square::define(true); }

}  // namespace calotype
