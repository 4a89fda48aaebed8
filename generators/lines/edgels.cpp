// Gradient, thinning with subpixel offsets, and each edgel's neighbours along its edge.
#include "cuda/lines/edgel_code.hpp"
#include "generators/common/dense.hpp"

namespace calotype {
namespace {

using namespace Halide;
using namespace lines;

class Edgels : public KernelGenerator<Edgels> {
 public:
  /// Blurred, with a border of edgel_border at negative coordinates.
  Input<Buffer<float, 2>> image{"image"};
  Input<float> threshold{"threshold"};
  /// As edgel_code.hpp says. The outermost pixels hold no edgel.
  Output<Buffer<std::uint16_t, 2>> codes{"codes"};

  void generate() {
    define_edgels();
    define_links();
    codes(x_, y_) = cast<std::uint16_t>(thin_(x_, y_)[1]) << place_shift |
                    cast<std::uint16_t>(previous() << previous_shift | next_(x_, y_));
    declare_planes(codes);
    image.set_estimates(
        {{-edgel_border, 1024 + 2 * edgel_border}, {-edgel_border, 1024 + 2 * edgel_border}});
    threshold.set_estimate(2.5F);
  }

  void schedule_cpu() {
    const int bytes = natural_vector_size<std::uint8_t>();
    const Var strip("strip");
    codes.vectorize(x_, bytes, TailStrategy::GuardWithIf)
        .split(y_, strip, y_, knobs["rows"], TailStrategy::GuardWithIf)
        .parallel(strip);
    for (Func stage : {slope_, thin_, next_}) {
      stage.compute_at(codes, y_)
          .store_at(codes, strip)
          .fold_storage(y_, 8)
          .align_storage(x_, bytes);
    }
    slope_.vectorize(x_, natural_vector_size<float>() * knobs["vectors"],
                     TailStrategy::GuardWithIf);
    for (Func stage : {thin_, next_}) stage.vectorize(x_, bytes, TailStrategy::RoundUp);
  }

  void schedule_cuda() {
    spread_on_gpu(codes, x_, y_, knobs);
    for (Func stage : {slope_, thin_, next_}) spread_on_gpu(stage.compute_root(), x_, y_, knobs);
  }

 private:
  /// Directions are bytes, so that they wrap round; an eighth of a turn is 32.
  static constexpr int eighth = 32;

  static Expr turn(const Expr& to, const Expr& from) { return abs(cast<std::int8_t>(to - from)); }
  static Expr byte(int value) { return cast<std::uint8_t>(value % 256); }

  void define_edgels() {
    const auto pixel = [&](int dx, int dy) -> Expr { return image(x_ + dx, y_ + dy); };
    const Expr gx = pixel(1, 0) - pixel(-1, 0);
    const Expr gy = pixel(0, 1) - pixel(0, -1);
    const Expr across = abs(gx) > abs(gy);
    const Expr ratio = min(abs(gx), abs(gy)) / max(abs(gx), abs(gy), 1e-20F);
    // The angle within an octant, to 0.3 degrees; and above it, which octant.
    const Expr octant = cast<int>(ratio * (43.1F - 11.1F * ratio) + 0.5F) | select(across, 256, 0) |
                        select(gx < 0, 512, 0) | select(gy < 0, 1024, 0);
    slope_(x_, y_) = Tuple(log_of(gx * gx + gy * gy), cast<std::int16_t>(octant));

    const Expr bits = slope_(x_, y_)[1];
    const Expr in_row = (bits & 256) != 0;
    const Expr quadrant = select(in_row, bits, 64 - bits);
    const Expr half = select((bits & 512) != 0, 128 - quadrant, quadrant);
    // The tangent, with the brighter side on its left on screen.
    const Expr direction = cast<std::uint8_t>(select(bits >= 1024, -half, half) + 64);

    // A blurred edge has a Gaussian's profile, whose log is a parabola.
    const Expr height = slope_(x_, y_)[0];
    const Expr before =
        saturating_sub(height, select(in_row, slope_(x_ - 1, y_)[0], slope_(x_, y_ - 1)[0]));
    const Expr later = select(in_row, slope_(x_ + 1, y_)[0], slope_(x_, y_ + 1)[0]);
    const Expr column = cast<std::uint16_t>(x_ - 1);
    const Expr inside = column < cast<std::uint16_t>(max(codes.width() - 2, 0)) && y_ > 0 &&
                        y_ < codes.height() - 1;
    const Expr is_edgel =
        before > 0 && height >= later && height > log_of(4 * threshold * threshold) && inside;
    const Expr fall = cast<float>(max(saturating_add(before, saturating_sub(height, later)), 1));
    const Expr offset =
        cast<std::int16_t>(cast<int>(offset_steps * cast<float>(before) / fall + 0.5F));
    thin_(x_, y_) = Tuple(cast<std::uint8_t>(is_edgel),
                          cast<std::uint8_t>(2 * offset + cast<std::int16_t>(in_row)), direction);
  }

  /// 256 log2, plus a constant: a float's bits, with a parabola added within each octave. 0 for a
  /// value that is not finite.
  static Expr log_of(const Expr& value) {
    const Expr bits = reinterpret<std::int32_t>(value) >> 15;
    const Expr rough = cast<std::uint16_t>(select(is_number(value), bits, 0));
    const Expr part = rough & 255;
    return rough + (part * (256 - part) >> 8) * 89 / 256;
  }

  /// 1 + the neighbour k for which `suits` holds and that lies most nearly along `direction`, or 0.
  static Expr nearest(const Expr& direction, const std::function<Expr(int k)>& suits) {
    Expr best = byte(255);
    for (int k = 0; k < 8; ++k) {
      // The top five bits rank, and the low three name.
      const Expr off = turn(direction, byte(eighth * k));
      best = min(best, select(suits(k) && off < 56, (off >> 1) * 8 + k, byte(255)));
    }
    return select(best == 255, byte(0), (best & 7) + 1);
  }

  void define_links() {
    const Expr direction = thin_(x_, y_)[2];
    const Expr follower = nearest(direction, [&](int k) {
      const Expr x = x_ + neighbour_x(k);
      const Expr y = y_ + neighbour_y(k);
      const Expr bend = turn(thin_(x, y)[2], direction);
      // Every loop turns through this direction. It is cut there, so that it has a first edgel.
      const auto passed = [&](const Expr& angle) {
        return cast<std::int8_t>(angle - byte(37)) >= 0;
      };
      const Expr cuts_loop = passed(direction) != passed(thin_(x, y)[2]) && bend > 2;
      return thin_(x, y)[0] != 0 && bend < 24 && !cuts_loop;
    });
    next_(x_, y_) = select(thin_(x_, y_)[0] != 0, follower, byte(0));
  }

  Expr previous() {
    return nearest(thin_(x_, y_)[2],
                   [&](int k) { return next_(x_ - neighbour_x(k), y_ - neighbour_y(k)) == k + 1; });
  }

  Var x_{"x"};
  Var y_{"y"};
  Func slope_{"slope"};
  Func thin_{"thin"};
  Func next_{"next"};
};

}  // namespace

KernelDefinition define_kernel() {
  KernelDefinition definition = define_dense(Edgels::make);
  definition.cpu_knobs = {{"vectors", {1, 2, 4}}, {"rows", {32, 64, 128, 256}}};
  return definition;
}

}  // namespace calotype
