// Where in an image each of many templates matches best, by ZNCC at whole pixels.
#include "generators/dic/grey_level.hpp"

namespace calotype {
namespace {

using namespace Halide;
using namespace dic;

class Search : public KernelGenerator<Search> {
 public:
  /// With a border of dic::margin, at negative coordinates.
  Input<Buffer<float, 2>> image{"image"};
  /// (template, i, j), each of zero mean and unit norm.
  Input<Buffer<float, 3>> templates{"templates"};
  /// (template, tile x, tile y): the best top left corner within a tile, coded as layout.hpp says.
  Output<Buffer<int, 3>> best{"best"};

  void generate() {
    constexpr int side = template_side;
    centred_(x_, y_) = image(x_, y_) - grey_.of(image);
    const RDom tap(0, side, "tap");
    const Expr pixel = centred_(x_, y_ + tap);
    down_(x_, y_) = Tuple(sum(pixel), sum(pixel * pixel));
    const Expr total = sum(down_(x_ + tap, y_)[0]);
    const Expr squares = sum(down_(x_ + tap, y_)[1]);
    // A window whose variance is lost in rounding, or is not a number, scores 0.
    const Expr spread = squares - total * total / (side * side);
    gain_(x_, y_) = select(is_number(spread) && spread > 1e-5F * squares,
                           float{score_unit} / sqrt(spread), 0.0F);

    window_ = RDom(0, side, 0, side, "window");
    products_(k_, x_, y_) = 0.0F;
    products_(k_, x_, y_) +=
        templates(k_, window_.x, window_.y) * centred_(x_ + window_.x, y_ + window_.y);
    const Expr score = select(gain_(x_, y_) > 0, products_(k_, x_, y_) * gain_(x_, y_), 0.0F);
    coded_(k_, x_, y_) = cast<int>(score) * (side * side) + y_ % side * side + x_ % side;

    column_ = RDom(0, side, "column");
    row_best_(k_, x_, y_) = 0;
    row_best_(k_, x_, y_) = max(row_best_(k_, x_, y_), coded_(k_, x_ * side + column_, y_));
    best(k_, x_, y_) = maximum(row_best_(k_, x_, y_ * side + tap));

    for (int d = 0; d < 3; ++d) best.dim(d).set_min(0);
    best.dim(0).set_extent(best.dim(0).extent() / template_batch * template_batch);
    image.set_estimates({{-margin, 128 + 2 * margin}, {-margin, 128 + 2 * margin}});
    templates.set_estimates({{0, 256}, {0, side}, {0, side}});
    best.set_estimates({{0, 256}, {0, 8}, {0, 8}});
  }

  void schedule_cpu() {
    const int lanes = natural_vector_size<float>();
    const Var ki("ki");
    const Var tile("tile");
    grey_.schedule(get_target());
    best.split(k_, k_, ki, template_batch, TailStrategy::RoundUp)
        .fuse(x_, y_, tile)
        .vectorize(ki, lanes)
        .parallel(tile);
    for (Func plane : {centred_, down_, gain_}) {
      plane.compute_at(best, tile).vectorize(x_, lanes, TailStrategy::ShiftInwards);
    }
    row_best_.compute_at(best, k_).vectorize(k_, lanes);
    const RVar group = accumulate(template_batch / lanes, lanes);
    row_best_.update().vectorize(k_, lanes).unroll(k_);
    products_.compute_at(row_best_, group);
  }

  void schedule_cuda() {
    grey_.schedule(get_target());
    for (const Func& plane : {centred_, down_, gain_}) {
      spread_on_gpu(Func(plane).compute_root(), x_, y_, knobs);
    }
    spread_on_gpu(best, k_, x_, knobs).gpu_blocks(y_);
    Func rows = row_best_.in().compute_root();
    spread_on_gpu(rows, k_, x_, knobs).gpu_blocks(y_);
    row_best_.compute_at(rows, Var("tx"));
    products_.compute_at(row_best_, accumulate(1, 1));
  }

 private:
  /// Neighbouring places share the loads of a tap. Returns the loop over groups of them.
  RVar accumulate(int vectors, int lanes) {
    const int places = knobs["places"];
    Schedule::require(places * vectors <= 16, "places must leave at most 16 vectors of sums");
    const RVar group("group");
    const RVar place("place");
    row_best_.update()
        .split(column_.x, group, place, places)
        .reorder(k_, place, group)
        .unroll(place);
    products_.store_in(MemoryType::Register);
    for (Stage stage : {static_cast<Stage>(products_), products_.update()}) {
      if (lanes > 1) stage.vectorize(k_, lanes).unroll(k_);
      stage.unroll(x_);
    }
    products_.update().reorder(k_, x_, y_, window_.x, window_.y);
    if (lanes == 1) products_.update().unroll(window_.x);
    return group;
  }

  Var k_{"k"};
  Var x_{"x"};
  Var y_{"y"};
  RDom window_;
  RDom column_;
  Func centred_{"centred"};
  Func down_{"down"};
  Func gain_{"gain"};
  Func products_{"products"};
  Func coded_{"coded"};
  Func row_best_{"row_best"};
  GreyLevel grey_;
};

}  // namespace

KernelDefinition define_kernel() {
  KernelDefinition definition = define_dense(Search::make);
  definition.cpu_knobs = {{"places", {2, 4, 8, 16}}};
  definition.cuda_knobs.push_back({"places", {4, 8, 16}});
  return definition;
}

}  // namespace calotype
