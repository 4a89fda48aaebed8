// Convolution with one kernel per pixel: forms K, then the sums for image and variance.
//
// The host collapses one axis, so that each tap is a polynomial along the other. A row of the
// table then serves all the pixels that a thread holds in registers: on the CPU a stretch of a row,
// and on a GPU a stretch of a column, whose taps share their loads.
#include "generators/convolve/polynomials.hpp"
#include "generators/convolve/variants.hpp"
#include "generators/driver/definition.hpp"

namespace calotype {
namespace {

using namespace Halide;
using namespace convolve;

class PerPixel : public KernelGenerator<PerPixel> {
 public:
  GeneratorParam<int> index{"index", 0};

  /// (x, y), larger than the result by the kernel less one. Tap (i, j) reads (x + i, y + j).
  Input<Buffer<float, 2>> image{"image"};
  Input<Buffer<float, 2>> variance{"variance"};
  /// (0, k, y) on the CPU and (x % 32, k, x / 32) on a GPU, where k = tap * (degree + 1) + power.
  /// Tap 0 is what the kernel is divided by; the others follow in the order of `taps`, or else in
  /// raster order.
  Input<Buffer<float, 3>> table{"table"};
  Input<int> width{"width"};
  Input<int> height{"height"};
  /// The polynomials' variable is (first + x or y) * scale.
  Input<int> first{"first"};
  Input<float> scale{"scale"};

  void configure() {
    variant_ = per_pixel_variants.at(index);
    std::vector<Type> types(variant_.with_variance ? 2 : 1, Float(32));
    if (variant_.side > 0) {
      types.push_back(UInt(variant_.mask_bits));
      mask_ = add_input<Buffer<>>("mask", types.back(), 2);
      // The bits that spread; the others are copied.
      spread_ = add_input<std::uint32_t>("spread");
    } else {
      // (0 for i or 1 for j, entry): first the single taps, then the top taps of columns of "run"
      // taps, and last the tap that is its own opposite, if there is one.
      taps_ = add_input<Buffer<std::int32_t, 2>>("taps");
      singles_ = add_input<int>("singles");
      runs_ = add_input<int>("runs");
    }
    // (x, y): the image, the variance, and the mask.
    result_ = add_output<Func>("result", types, 2);
  }

  void generate() {
    u_(x_, y_) = cast<float>(first + (on_gpu() ? y_ : x_)) * scale;
    if (!variant_.with_variance || knobs.is("tuples", "with")) {
      sums_ = {sum_over_taps("sums", variant_.with_variance ? Planes{1, 2} : Planes{1})};
    } else {
      sums_ = {sum_over_taps("image_sum", {1}), sum_over_taps("variance_sum", {2})};
    }
    const Expr gain = reciprocal(weight(0), get_target());
    std::vector<Expr> planes{elements(sums_.front()).front() * gain};
    if (variant_.with_variance) planes.push_back(elements(sums_.back()).back() * (gain * gain));
    if (variant_.side > 0) planes.push_back(spread_mask());
    pixels_(x_, y_) = Tuple(planes);
    (*result_)(x_, y_) = pixels_(x_, y_);
    declare_buffers();
  }

  void schedule_cpu() {
    const int pixels = natural_vector_size<float>() * knobs["vectors"];
    Schedule::require(pixels <= least_width, "vectors must span at most 64 pixels");
    Func result = *result_;
    const Var xi("xi");
    result.split(x_, x_, xi, pixels, TailStrategy::ShiftInwards).vectorize(xi);
    keep_in_registers({result, x_}, [&](Stage stage) { stage.vectorize(x_); });
    if (variant_.side > 0) {
      mask_lines_.compute_at(result, y_).store_in(MemoryType::Stack);
      mask_lines_.vectorize(x_, natural_vector_size(mask_->type()), TailStrategy::ShiftInwards);
    }
  }

  void schedule_cuda() {
    const int threads = knobs["threads_x"] * knobs["threads_y"];
    Schedule::require(threads <= 1024 && threads * knobs["max_registers"] <= 65536,
                      "threads_x * threads_y must be at most 1024, and times max_registers 65536");
    Func result = *result_;
    const Var tx("tx");
    const Var ty("ty");
    const Var yi("yi");
    result
        .split(y_, y_, yi, knobs[variant_.side > 0 ? "rows_5x5" : "rows"],
               TailStrategy::ShiftInwards)
        .gpu_tile(x_, y_, tx, ty, knobs["threads_x"], knobs["threads_y"], TailStrategy::GuardWithIf)
        .reorder(yi, tx, ty, x_, y_)
        .unroll(yi)
        .never_partition_all();
    keep_in_registers({result, tx}, [&](Stage stage) { stage.unroll(y_); });
    if (variant_.side > 0) shared_loads_.push_back({mask_lines_, {result, tx}});
    for (auto& [loads, level] : shared_loads_) {
      loads.compute_at(level).store_in(MemoryType::Register).unroll(x_).unroll(y_);
    }
  }

 private:
  using Planes = std::vector<int>;  ///< The power of K for each: 1 is the image, 2 the variance.

  bool on_gpu() const { return get_target().has_gpu_feature(); }

  Expr weight(const Expr& tap) const {
    return horner(variant_.degree, u_(x_, y_), [&](int power) {
      const Expr k = tap * (variant_.degree + 1) + power;
      return on_gpu() ? table(x_ % table_lanes, k, x_ / table_lanes) : table(0, k, y_);
    });
  }

  std::vector<Expr> elements(const Func& sums) const {
    if (sums.outputs() == 1) return {sums(x_, y_)};
    return Tuple(sums(x_, y_)).as_vector();
  }

  /// Gives the pixel of a plane, by its power, that a tap meets; or with `opposite`, its partner.
  using Reader = std::function<Expr(int plane, bool opposite)>;

  void add_tap(std::vector<Expr>& totals, const Planes& planes, const Expr& tap, bool paired,
               const Reader& read) const {
    const Expr k = weight(tap);
    for (std::size_t n = 0; n < planes.size(); ++n) {
      const Expr value =
          paired ? read(planes[n], false) + read(planes[n], true) : read(planes[n], false);
      const Expr term = (planes[n] == 1 ? k : k * k) * value;
      totals[n] = totals[n].defined() ? totals[n] + term : term;
    }
  }

  Expr pixel(int plane, const Expr& x, const Expr& y) const {
    return plane == 1 ? image(x, y) : variance(x, y);
  }

  Func sum_over_square(Func sums, const Planes& planes) {
    const int side = variant_.side;
    const int centre = side * side / 2;
    std::map<int, Func> windows;
    for (const int plane : planes) {
      windows[plane](x_, y_) = pixel(plane, x_, y_);
      shared_loads_.push_back({windows[plane], {sums, Var::outermost()}});
    }
    std::vector<Expr> totals(planes.size());
    for (int tap = 0; tap < (variant_.symmetric ? centre + 1 : side * side); ++tap) {
      add_tap(totals, planes, 1 + tap, variant_.symmetric && tap != centre,
              [&](int plane, bool opposite) -> Expr {
                const int place = opposite ? 2 * centre - tap : tap;
                return windows[plane](x_ + place % side, y_ + place / side);
              });
    }
    sums(x_, y_) = Tuple(totals);
    return sums;
  }

  /// Adds `count` entries of `taps` from `entry` on: columns of `length` taps, from `tap` on.
  void add_columns(Func sums, const Planes& planes, const Expr& entry, const Expr& tap,
                   const Expr& count, int length, bool paired) {
    const RDom r(0, count);
    const Var e;
    const Expr i = unsafe_promise_clamped((*taps_)(0, entry + e), 0, width - 1);
    const Expr j = unsafe_promise_clamped((*taps_)(1, entry + e), 0, height - length);
    std::map<std::pair<int, bool>, Func> columns;
    for (const int plane : planes) {
      columns[{plane, false}](x_, y_, e) = pixel(plane, x_ + i, y_ + j);
      if (!paired) continue;
      columns[{plane, true}](x_, y_, e) = pixel(plane, x_ + (width - 1 - i), y_ + (height - 1 - j));
    }
    std::vector<Expr> totals = elements(sums);
    for (int n = 0; n < length; ++n) {
      add_tap(totals, planes, tap + r * length + n, paired, [&](int plane, bool opposite) -> Expr {
        return columns[{plane, opposite}](x_, y_ + (opposite ? -n : n), r);
      });
    }
    sums(x_, y_) = Tuple(totals);
    for (const auto& column : columns) shared_loads_.push_back({column.second, {sums, r.x}});
  }

  Func sum_over_taps(const std::string& name, const Planes& planes) {
    Func sums(name);
    if (variant_.side > 0) return sum_over_square(sums, planes);
    const int run = knobs["run"];
    const Expr singles = *singles_;
    const Expr runs = *runs_;
    sums(x_, y_) = Tuple(std::vector<Expr>(planes.size(), 0.0F));
    add_columns(sums, planes, 0, 1, singles, 1, variant_.symmetric);
    add_columns(sums, planes, singles, 1 + singles, runs, run, variant_.symmetric);
    if (variant_.symmetric) {
      add_columns(sums, planes, singles + runs, 1 + singles + runs * run,
                  taps_->dim(1).extent() - singles - runs, 1, false);
    }
    return sums;
  }

  /// A separable OR, first across the axis that a thread's pixels lie along.
  Expr spread_mask() {
    const int dx = on_gpu() ? 1 : 0;
    const int dy = 1 - dx;
    Expr line = (*mask_)(x_, y_);
    for (int n = 1; n < variant_.side; ++n) line = line | (*mask_)(x_ + n * dx, y_ + n * dy);
    mask_lines_(x_, y_) = line & cast(mask_->type(), *spread_);
    Expr bits = (*mask_)(x_ + variant_.side / 2, y_ + variant_.side / 2);
    for (int n = 0; n < variant_.side; ++n) bits = bits | mask_lines_(x_ + n * dy, y_ + n * dx);
    return bits;
  }

  void declare_buffers() {
    const int side = variant_.side > 0 ? variant_.side : 21;
    const Region frame{{0, 2048}, {0, on_gpu() ? 1024 : 32}};
    const auto declare = [&](auto& plane) {
      plane.dim(0).set_min(0).dim(1).set_min(0);
      plane.set_estimates({{0, frame[0].extent + side - 1}, {0, frame[1].extent + side - 1}});
    };
    declare(image);
    declare(variance);
    const int lanes = on_gpu() ? table_lanes : 1;
    declare_table(table, lanes);
    table.set_estimates({{0, lanes},
                         {0, (side * side + 1) * (variant_.degree + 1)},
                         {0, on_gpu() ? frame[0].extent / lanes : frame[1].extent}});
    for (auto* extent : {&width, &height}) extent->set_estimate(side);
    first.set_estimate(0);
    scale.set_estimate(1.0F);
    if (variant_.side > 0) {
      declare(*mask_);
      spread_->set_estimate(~0U);
    } else {
      taps_->dim(0).set_bounds(0, 2).dim(1).set_min(0).set_stride(2);
      taps_->set_estimates({{0, 2}, {0, side * (side / knobs["run"] + side % knobs["run"])}});
      singles_->set_estimate(side * (side % knobs["run"]));
      runs_->set_estimate(side * (side / knobs["run"]));
    }
    result_->set_estimates(frame);
    Func(*result_).output_buffers().front().dim(0).set_min(0).dim(1).set_min(0);
  }

  /// All is computed before the first store, which for all the compiler knows could change an
  /// input.
  void keep_in_registers(const LoopLevel& level, const std::function<void(Stage)>& widen) {
    std::vector<Func> stages = sums_;
    stages.push_back(pixels_);
    for (Func& stage : stages) {
      widen(stage.compute_at(level).store_in(MemoryType::Register));
      for (int n = 0; n < stage.num_update_definitions(); ++n) {
        widen(stage.update(n).reorder(x_, y_, stage.rvars(n).front()));
      }
    }
  }

  PerPixelVariant variant_{};
  Input<Buffer<>>* mask_ = nullptr;
  Input<std::uint32_t>* spread_ = nullptr;
  Input<Buffer<std::int32_t, 2>>* taps_ = nullptr;
  Input<int>* singles_ = nullptr;
  Input<int>* runs_ = nullptr;
  Output<Func>* result_ = nullptr;
  Var x_{"x"};
  Var y_{"y"};
  Func u_{"u"};
  std::vector<Func> sums_;
  /// Pixels that several taps of a GPU thread read, and the loop that they serve.
  std::vector<std::pair<Func, LoopLevel>> shared_loads_;
  Func mask_lines_{"mask_lines"};
  Func pixels_{"pixels"};
};

}  // namespace

KernelDefinition define_kernel() {
  std::vector<KernelDefinition::Variant> variants;
  for (const convolve::PerPixelVariant& variant : convolve::per_pixel_variants) {
    variants.push_back({variant.name(), {{"index", std::to_string(variants.size())}}});
  }
  // Without tuples each plane has a loop of its own, and forms K again.
  const Knob tuples{"tuples", {"with", "without"}};
  const Knob run{"run", {1, 3, 5, 7}};
  return {.cpu_knobs = {tuples,
                        run,
                        {"vectors", {1, 2, 3, 4}},
                        {"tile_rows", {32, 64, 128}},
                        {"tall_tile_columns", {256, 512, 1024}}},
          .cuda_knobs = {tuples,
                         run,
                         {"threads_x", {32, 64, 128, 256}},
                         {"threads_y", {1, 2, 4, 8}},
                         {"rows", {4, 8, 12, 16, 24}},
                         {"rows_5x5", {2, 4, 6, 8, 12, 16}},
                         {"tile_rows", {4096, 8192}}},
          .generator = PerPixel::make,
          .variants = variants};
}

}  // namespace calotype
