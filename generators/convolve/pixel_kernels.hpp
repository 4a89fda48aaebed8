// Convolution with one kernel per pixel: forms K, then the sums for image and variance.
//
// The host collapses one axis, so that each tap is a polynomial along the other. A line of the
// table then serves all the pixels that a thread holds in registers: on the CPU a stretch of a row,
// and on a GPU mostly a stretch of a column, whose taps share their loads.
#pragma once

#include <map>

#include "generators/convolve/polynomials.hpp"
#include "generators/convolve/variants.hpp"
#include "generators/driver/definition.hpp"

namespace calotype::convolve {

/// What per_pixel.cpp and square.cpp share. They differ in how they list the taps.
template <class Derived>
class PixelKernels : public KernelGenerator<Derived> {
 public:
  using Expr = Halide::Expr;
  using Func = Halide::Func;

  /// Into per_pixel_variants.
  Halide::GeneratorParam<int> index{"index", 0};

  /// (x, y), larger than the result by the kernel less one. Tap (i, j) reads (x + i, y + j).
  Halide::GeneratorInput<Halide::Buffer<float, 2>> image{"image"};
  Halide::GeneratorInput<Halide::Buffer<float, 2>> variance{"variance"};
  /// (0, k, y) by rows, or (x % 32, k, x / 32) by columns, where k = tap * (degree + 1) + power.
  /// Tap 0 is what the kernel is divided by, and the others follow in the order of the list.
  Halide::GeneratorInput<Halide::Buffer<float, 3>> table{"table"};
  /// The polynomials' variable is (first + x or y) * scale.
  Halide::GeneratorInput<int> first{"first"};
  Halide::GeneratorInput<float> scale{"scale"};

  void schedule_rows() {
    const int stretch = this->template natural_vector_size<float>() * this->knobs["vectors"];
    Schedule::require(stretch <= least_width, "vectors must span at most 64 pixels");
    const Halide::Var xi("xi");
    output().split(x_, x_, xi, stretch, Halide::TailStrategy::ShiftInwards).vectorize(xi);
    keep_in_registers({output(), x_}, [&](Halide::Stage stage) { stage.vectorize(x_); });
  }

  void schedule_columns() {
    require_threads_fit();
    const Schedule& knob = this->knobs;
    const Halide::Var ty("ty");
    const Halide::Var yi("yi");
    output()
        .split(y_, y_, yi, knob["rows"], Halide::TailStrategy::ShiftInwards)
        .gpu_tile(x_, y_, tx_, ty, knob["threads_x"], knob["threads_y"],
                  Halide::TailStrategy::GuardWithIf)
        .reorder(yi, tx_, ty, x_, y_)
        .unroll(yi)
        .never_partition_all();
    keep_in_registers({output(), tx_}, [&](Halide::Stage stage) { stage.unroll(y_); });
    for (auto& [loads, level] : shared_loads_) {
      loads.compute_at(level).store_in(Halide::MemoryType::Register).unroll(x_).unroll(y_);
    }
  }

  /// The variants with a fixed side, or those without.
  static KernelDefinition define(bool square) {
    // Without tuples each plane has a loop of its own, and forms K again.
    const Knob tuples{"tuples", {"with", "without"}};
    KernelDefinition kernel{
        .cpu_knobs = {tuples, {"vectors", {1, 2, 3, 4}}, {"tile_rows", {32, 64, 128}}},
        .cuda_knobs = {tuples,
                       {"threads_x", {16, 32, 64, 128}},
                       {"threads_y", {1, 2, 4, 8, 16}},
                       {"rows", {2, 4, 6, 8, 12, 16, 24, 32}},
                       {"tile_rows", {4096, 8192}}},
        .generator = Derived::make};
    for (int n = 0; const PerPixelVariant& variant : per_pixel_variants) {
      if ((variant.side > 0) == square) {
        kernel.variants.push_back({variant.name(), {{"index", std::to_string(n)}}});
      }
      ++n;
    }
    return kernel;
  }

 protected:
  /// The power of K for each plane: 1 is the image, and 2 the variance.
  using Planes = std::vector<int>;
  /// The pixel of a plane that a tap meets, or with `opposite` that its partner meets.
  using Reader = std::function<Expr(int plane, bool opposite)>;

  const PerPixelVariant& variant() const { return per_pixel_variants.at(index); }
  bool on_gpu() const { return this->get_target().has_gpu_feature(); }
  bool by_rows() const { return !on_gpu() || variant().aligned; }
  Func output() const { return *result_; }
  Func pixels() const { return pixels_; }

  /// (x, y): the image, the variance if the variant has one, and then `more`.
  void add_result(const std::vector<Halide::Type>& more = {}) {
    std::vector<Halide::Type> types(variant().with_variance ? 2 : 1, Halide::Float(32));
    types.insert(types.end(), more.begin(), more.end());
    result_ = this->template add_output<Func>("result", types, 2);
  }

  void define_result(const std::function<Func(const Planes&)>& sum_over_taps,
                     const std::vector<Expr>& more = {}) {
    if (!variant().with_variance) {
      sums_ = {sum_over_taps({1})};
    } else if (this->knobs.is("tuples", "with")) {
      sums_ = {sum_over_taps({1, 2})};
    } else {
      sums_ = {sum_over_taps({1}), sum_over_taps({2})};
    }
    const Expr gain = reciprocal(weight(0), this->get_target());
    std::vector<Expr> planes{elements(sums_.front()).front() * gain};
    if (variant().with_variance) planes.push_back(elements(sums_.back()).back() * (gain * gain));
    planes.insert(planes.end(), more.begin(), more.end());
    pixels_(x_, y_) = Halide::Tuple(planes);
    (*result_)(x_, y_) = pixels_(x_, y_);
  }

  std::vector<Expr> elements(const Func& sums) const {
    if (sums.outputs() == 1) return {sums(x_, y_)};
    return Halide::Tuple(sums(x_, y_)).as_vector();
  }

  Expr pixel(int plane, const Expr& x, const Expr& y) const {
    return plane == 1 ? image(x, y) : variance(x, y);
  }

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

  /// `side` is the kernel's, for the estimates.
  template <class... More>
  void declare_planes(int side, More&... more) {
    const int columns = 2048;
    const int rows = on_gpu() ? 1024 : 32;
    const auto declare = [&](auto& plane) {
      plane.dim(0).set_min(0).dim(1).set_min(0);
      plane.set_estimates({{0, columns + side - 1}, {0, rows + side - 1}});
    };
    declare(image);
    declare(variance);
    (declare(more), ...);
    const int lanes = by_rows() ? 1 : table_lanes;
    declare_table(table, lanes);
    table.set_estimates({{0, lanes},
                         {0, (side * side + 1) * (variant().degree + 1)},
                         {0, by_rows() ? rows : columns / lanes}});
    first.set_estimate(0);
    scale.set_estimate(1.0F);
    result_->set_estimates({{0, columns}, {0, rows}});
    output().output_buffers().front().dim(0).set_min(0).dim(1).set_min(0);
  }

  void require_threads_fit() const {
    const int threads = this->knobs["threads_x"] * this->knobs["threads_y"];
    Schedule::require(threads <= 1024 && threads * this->knobs["max_registers"] <= 65536,
                      "threads_x * threads_y must be at most 1024, and times max_registers 65536");
  }

  /// For pixels that several taps of a GPU thread read within `level`.
  void share_loads(const Func& loads, const Halide::LoopLevel& level) {
    shared_loads_.emplace_back(loads, level);
  }

  /// The sums and the finished pixels within one iteration of `level`.
  void keep_in_registers(const Halide::LoopLevel& level,
                         const std::function<void(Halide::Stage)>& widen) {
    std::vector<Func> stages = sums_;
    stages.push_back(pixels_);
    for (Func& stage : stages) {
      widen(stage.compute_at(level).store_in(Halide::MemoryType::Register));
      for (int n = 0; n < stage.num_update_definitions(); ++n) {
        widen(stage.update(n).reorder(x_, y_, stage.rvars(n).front()));
      }
    }
  }

  Halide::Var x_{"x"};
  Halide::Var y_{"y"};
  Halide::Var tx_{"tx"};

 private:
  PixelKernels() = default;
  friend Derived;

  Expr weight(const Expr& tap) const {
    const Expr u = Halide::cast<float>(first + (by_rows() ? x_ : y_)) * scale;
    return horner(variant().degree, u, [&](int power) {
      const Expr k = tap * (variant().degree + 1) + power;
      return by_rows() ? table(0, k, y_) : table(x_ % table_lanes, k, x_ / table_lanes);
    });
  }

  Halide::GeneratorOutput<Func>* result_ = nullptr;
  std::vector<Func> sums_;
  std::vector<std::pair<Func, Halide::LoopLevel>> shared_loads_;
  Func pixels_{"pixels"};
};

}  // namespace calotype::convolve
