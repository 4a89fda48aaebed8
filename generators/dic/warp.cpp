// The shared warp: h(x) = g(x + d(x)), once for all subsets, with d bilinear between nodes.
#include "cuda/dic/interpolants.hpp"
#include "generators/dic/grey_level.hpp"

namespace calotype {
namespace {

using namespace Halide;
using namespace dic;

class Warp : public KernelGenerator<Warp> {
 public:
  GeneratorParam<int> taps{"taps", 6};

  // All share the coordinates of `warped`.
  /// The B-spline coefficients of g, with a border of dic::margin.
  Input<Buffer<float, 2>> spline{"spline"};
  /// (x, y, ReferencePlane).
  Input<Buffer<float, 3>> reference{"reference"};
  /// (i, j, component): d at x = i * step - phase_x, y = j * step - phase_y.
  Input<Buffer<float, 3>> nodes{"nodes"};
  Input<int> step{"step"};
  Input<int> phase_x{"phase_x"};
  Input<int> phase_y{"phase_y"};
  /// (term, component): a plane 1, x, y that the drift leaves out of d, so its sums stay small.
  Input<Buffer<float, 2>> trend{"trend"};
  /// (x, y, WarpedPlane). The width is a multiple of dic::widest_vector.
  Output<Buffer<float, 3>> warped{"warped"};

  void generate() {
    lanes_ = get_target().has_gpu_feature() ? 1 : natural_vector_size<float>();
    define_field();
    taps == QuinticSpline::taps ? define_samples<QuinticSpline>() : define_samples<CubicSpline>();

    const auto detail = [&](int c) {
      return field_(x_, y_, c) - (trend(0, c) + trend(2, c) * y_ + trend(1, c) * x_);
    };
    const Expr h = select(reference(x_, y_, int{weight_plane}) > 0,
                          samples_(x_ % lanes_, x_ / lanes_, y_) - grey_.of(spline), 0.0F);
    const Expr drift = reference(x_, y_, int{slope_x_plane}) * detail(0) +
                       reference(x_, y_, int{slope_y_plane}) * detail(1);
    warped(x_, y_, c_) = mux(c_, {h, h * h, drift});

    for (int d = 0; d < 3; ++d) {
      warped.dim(d).set_min(0);
      nodes.dim(d).set_min(0);
    }
    warped.dim(0).set_extent(warped.dim(0).extent() / widest_vector * widest_vector);
    warped.dim(2).set_extent(warped_planes);
    warped.bound(c_, 0, warped_planes);
    warped.set_estimates({{0, 2032}, {0, 569}, {0, warped_planes}});
    spline.set_estimates({{-28, 2088}, {-28, 629}});
    reference.set_estimates({{0, 2032}, {0, 569}, {0, reference_planes}});
    nodes.set_estimates({{0, 514}, {0, 145}, {0, 2}});
    trend.set_estimates({{0, 3}, {0, 2}});
    for (auto* scalar : {&step, &phase_x, &phase_y}) scalar->set_estimate(4);
  }

  void schedule_cpu() {
    const Var xi("xi");
    const Var strip("strip");
    grey_.schedule(get_target());
    warped.split(x_, x_, xi, lanes_, TailStrategy::RoundUp)
        .reorder(xi, c_, x_, y_)
        .vectorize(xi)
        .unroll(c_)
        .split(y_, strip, y_, knobs["rows"], TailStrategy::GuardWithIf)
        .parallel(strip);
    along_.compute_root()
        .reorder(x_, c_, y_)
        .vectorize(x_, lanes_, TailStrategy::RoundUp)
        .parallel(y_, knobs["rows"], TailStrategy::GuardWithIf);
    cells_.compute_root().vectorize(x_, lanes_, TailStrategy::RoundUp);
    field_.compute_at(warped, y_)
        .hoist_storage(warped, strip)
        .vectorize(x_, lanes_, TailStrategy::RoundUp)
        .unroll(c_);
    samples_.compute_at(warped, x_).bound(lane_, 0, lanes_).vectorize(lane_);
    samples_.update().reorder(lane_, steep_).vectorize(lane_);
  }

  void schedule_cuda() {
    grey_.schedule(get_target());
    spread_on_gpu(warped.reorder(c_, x_, y_).unroll(c_), x_, y_, knobs);
  }

 private:
  void define_field() {
    const Expr spacing = max(step, 1);
    const auto locate = [&](const Expr& place, int axis) {
      const Expr cell = clamp(place / spacing, 0, nodes.dim(axis).extent() - 2);
      return Tuple(cell, cast<float>(place - cell * spacing) / spacing);
    };
    cells_(x_) = locate(x_ + phase_x, 0);
    const Expr i = unsafe_promise_clamped(cells_(x_)[0], 0, nodes.dim(0).extent() - 2);
    along_(x_, y_, c_) =
        nodes(i, y_, c_) + cells_(x_)[1] * (nodes(i + 1, y_, c_) - nodes(i, y_, c_));
    const Tuple row = locate(y_ + phase_y, 1);
    const Expr above = along_(x_, row[0], c_);
    field_(x_, y_, c_) = above + row[1] * (along_(x_, row[0] + 1, c_) - above);
  }

  template <class Kernel>
  void define_samples() {
    const Expr first = group_ * lanes_;
    const Expr u = field_(first + lane_, y_, 0);
    const Expr v = field_(first + lane_, y_, 1);
    // `spread` pixels follow the one at `from` along x.
    const auto sample = [&](const Expr& from, int spread, const Expr& floor_u,
                            const Expr& floor_v) {
      const auto corner = [&](const Expr& place, int axis, int more) {
        return clamp(place - taps_before<Kernel>, spline.dim(axis).min(),
                     spline.dim(axis).max() + 1 - Kernel::taps - more);
      };
      const Expr left =
          corner(from + cast<int>(floor_u), 0, spread) + (spread > 0 ? Expr(lane_) : 0);
      const Expr top = corner(y_ + cast<int>(floor_v), 1, 0);
      return interpolate<Kernel, Expr>(u - floor_u, v - floor_v, [&](int i, int j) -> Expr {
        return spline(left + i, top + j);
      });
    };
    const Expr gathered = sample(first + lane_, 0, floor(u), floor(v));
    if (lanes_ == 1) {
      samples_(lane_, group_, y_) = gathered;
      return;
    }
    // Where d is gentle a vector shares one floor, and loads its taps side by side.
    const auto ends = [&](int c) {
      return Tuple(field_(first, y_, c), field_(first + lanes_ - 1, y_, c));
    };
    const auto shared_floor = [&](int c) { return floor((ends(c)[0] + ends(c)[1]) * 0.5F); };
    const auto is_steep = [&](int c) {
      const Expr middle = shared_floor(c) + 0.5F;
      return max(abs(ends(c)[0] - middle), abs(ends(c)[1] - middle)) > 0.5F + Kernel::slack;
    };
    samples_(lane_, group_, y_) = sample(first, lanes_ - 1, shared_floor(0), shared_floor(1));
    steep_ = RDom(0, 1, "steep");
    steep_.where(is_steep(0) || is_steep(1));
    samples_(lane_, group_, y_) = select(steep_ == 0, gathered, 0.0F);
  }

  Var x_{"x"};
  Var y_{"y"};
  Var c_{"c"};
  Var lane_{"lane"};
  Var group_{"group"};
  int lanes_ = 1;
  RDom steep_;
  Func cells_{"cells"};
  Func along_{"along"};
  Func field_{"field"};
  Func samples_{"samples"};
  GreyLevel grey_;
};

}  // namespace

KernelDefinition define_kernel() {
  KernelDefinition definition = define_dense(Warp::make);
  definition.cpu_knobs = {{"rows", {4, 8, 16, 32, 64}}};
  definition.variants = {{"cubic", {{"taps", "4"}}}, {"quintic", {{"taps", "6"}}}};
  return definition;
}

}  // namespace calotype
