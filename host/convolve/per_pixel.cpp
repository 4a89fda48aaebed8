#include "host/convolve/per_pixel.hpp"

#include <algorithm>
#include <limits>

#include "generators/common/layout.hpp"
#include "generators/convolve/variants.hpp"
#include "host/common/planes.hpp"
#include "host/convolve/tables.hpp"
#include "kernels/convolve.hpp"
#include "runtime/generated_kernel.hpp"

namespace calotype::convolve {
namespace {

/// A tap smaller than this is raised to it. Its square then stays a normal float, so infinity
/// spreads through it, as it must, and the sums change by nothing that float can hold.
constexpr double least_tap = 1e-17;

constexpr int cache_ways = 8;

double cost_of(const PerPixelVariant& variant, const KernelField& field) {
  const double products = variant.degree + (variant.with_variance ? 3 : 1);
  const double each = variant.symmetric ? (products + 2) / 2 : products;
  return each * static_cast<double>(field.support.size()) *
         (variant.side > 0 || variant.shared ? 0.7 : 1);
}

bool fits_shared_memory(const Engine& engine, const KernelField& field) {
  if (engine.location().is_host()) return false;
  const auto knob = [&](const char* name) {
    return engine.knob(kernels::convolve_per_pixel, name);
  };
  const int pixels =
      (knob("threads_x") + field.width) * (knob("threads_y") * knob("rows") + field.height + 1);
  return 2 * pixels * int{sizeof(float)} <= shared_budget;
}

PerPixelVariant cheapest_variant(const Engine& engine, const KernelField& field,
                                 const PlaneSet& planes, bool centred) {
  const bool shared = fits_shared_memory(engine, field);
  const bool symmetric = field.is_symmetric();
  const auto cost = [&](const PerPixelVariant& variant) {
    const bool shape_fits =
        variant.side == 0 ||
        (field.width == variant.side && field.height == variant.side && centred &&
         field.has_full_support() && planes.mask_bits == variant.mask_bits &&
         planes.aligned == variant.aligned);
    const bool fits = shape_fits && variant.degree >= field.taps.degree &&
                      (variant.with_variance || !planes.variance) &&
                      (symmetric || !variant.symmetric) && (shared || !variant.shared);
    return fits ? cost_of(variant, field) : std::numeric_limits<double>::infinity();
  };
  return std::ranges::min(per_pixel_variants, {}, cost);
}

/// The taps in the order that a variant visits them.
struct TapOrder {
  TapOrder(const KernelField& field, const PerPixelVariant& variant, int run);

  std::vector<int> taps;
  std::vector<std::int32_t> entries;
  int singles = 0;
  int runs = 0;
};

TapOrder::TapOrder(const KernelField& field, const PerPixelVariant& variant, int run) {
  const int width = field.width;
  const int count = width * field.height;
  if (variant.side > 0) {
    taps.assign(field.support.begin(),
                field.support.begin() + (variant.symmetric ? count / 2 + 1 : count));
    return;
  }

  std::vector<int> single_taps;
  std::vector<int> run_tops;
  std::vector<int> own_opposite;
  for (int i = 0; i < width; ++i) {
    std::vector<int> open;  // Adjacent taps of this column that are not yet a run.
    for (int j = 0; j <= field.height; ++j) {
      const int tap = j * width + i;
      const auto place = i * field.height + j <=> (count - 1 - (i * field.height + j));
      const bool present = j < field.height && std::ranges::binary_search(field.support, tap);
      if (present && variant.symmetric && place == 0) own_opposite.push_back(tap);
      if (present && (!variant.symmetric || place < 0)) {
        open.push_back(tap);
        if (std::ssize(open) < run) continue;
        run_tops.push_back(open.front());
      } else {
        single_taps.insert(single_taps.end(), open.begin(), open.end());
      }
      open.clear();
    }
  }

  // Small taps first, so that few additions round at the size of the sum.
  const Eigen::VectorXd sizes = field.taps.terms.rowwise().lpNorm<1>();
  const auto append = [&](std::vector<int> tops, int length) {
    std::ranges::sort(tops, {}, [&](int top) {
      return std::pair(sizes(Eigen::seqN(top, length, width)).maxCoeff(), top);
    });
    for (const int top : tops) {
      entries.insert(entries.end(), {top % width, top / width});
      for (int n = 0; n < length; ++n) taps.push_back(top + n * width);
    }
    return static_cast<int>(tops.size());
  };
  singles = append(single_taps, 1);
  runs = append(run_tops, run);
  append(own_opposite, 1);
}

Polynomials divisor_and_taps(const KernelField& field, const std::vector<int>& taps) {
  Polynomials list = Polynomials::zeros(1 + std::ssize(taps), field.taps.degree);
  list.terms.row(0) = field.divisor.terms;
  for (int n = 0; n < std::ssize(taps); ++n) {
    const auto tap = field.taps.terms.row(taps[n]);
    const double size = tap.lpNorm<Eigen::Infinity>();
    list.terms.row(1 + n) = size < least_tap ? Eigen::RowVectorXd(tap / size * least_tap) : tap;
  }
  return list;
}

class PerPixel final : public Method {
 public:
  PerPixel(Engine& engine, const KernelField& field, const PerPixelVariant& variant)
      : engine_(engine),
        field_(field),
        variant_(variant),
        source_(variant.side > 0 ? kernels::convolve_square : kernels::convolve_per_pixel),
        kernel_(engine, source_, variant.name()),
        order_(field, variant, engine.knob(kernels::convolve_per_pixel, "run")),
        entries_(upload_pairs(engine, order_.entries)),
        by_rows_(engine.location().is_host() || variant.aligned),
        polynomials_(engine, divisor_and_taps(field, order_.taps),
                     by_rows_ ? Collapsible::Axis::y : Collapsible::Axis::x, variant.degree) {}

  Size largest_panel() const override {
    const std::int64_t positions = table_budget / polynomials_.bytes_each();
    return by_rows_ ? Size{max_image_side, positions} : Size{positions, max_image_side};
  }
  Size largest_tile() const override {
    const bool tall = by_rows_ && field_.height > cache_ways;
    return {tall ? engine_.knob(kernels::convolve_per_pixel, "tall_tile_columns") : max_image_side,
            engine_.knob(source_, "tile_rows")};
  }
  bool spreads_mask() const override { return variant_.side > 0; }

  void prepare(const Region& panel) override {
    panel_ = panel;
    table_ = {};
    table_ = by_rows_ ? polynomials_.table(field_.v_at(panel.y), field_.scale, panel.height)
                      : polynomials_.table(field_.u_at(panel.x), field_.scale, panel.width);
  }

  void apply(const Frame& source, const Frame& tile, std::uint32_t copied) const override {
    const Region& region = tile.region;
    // Where the table goes by columns, a tile is as wide as its panel.
    const View table = table_.slice(0, by_rows_ ? region.y - panel_.y : 0, table_.rows());
    const auto first =
        static_cast<int>(by_rows_ ? region.x - field_.x_anchor : region.y - field_.y_anchor);
    // A variant may make a plane that this run lacks: from the other, and into a spare.
    const bool has_image = tile.image.rank() > 0;
    const bool has_variance = tile.variance.rank() > 0;
    const Array spare = variant_.with_variance && !(has_image && has_variance)
                            ? engine_.allocate<float>({region.height, region.width})
                            : Array();
    const Array one = spaced_out(has_image ? source.image : source.variance);
    const Array other = has_image && has_variance ? spaced_out(source.variance) : one;
    const auto call = [&](const auto&... rest) {
      kernel_(KernelBuffer(one), KernelBuffer(other), KernelBuffer(table), first,
              static_cast<float>(field_.scale), rest...);
    };
    const KernelBuffer image(has_image ? tile.image : spare);
    const KernelBuffer variance(has_variance ? tile.variance : spare);
    const auto call_with_list = [&](const auto&... results) {
      call(KernelBuffer(entries_), order_.singles, order_.runs, field_.width, field_.height,
           results...);
    };
    if (variant_.side > 0) {
      call(~copied, KernelBuffer(source.mask), image, variance, KernelBuffer(tile.mask));
    } else if (variant_.with_variance) {
      call_with_list(image, variance);
    } else {
      call_with_list(image);
    }
  }

 private:
  /// A copy with another pitch, if the rows under a kernel would evict each other from the cache.
  Array spaced_out(const View& plane) const {
    const bool crowded =
        by_rows_ && field_.height > cache_ways && (plane.strides()[0] + 4) % 128 < 8;
    if (!crowded) return {plane, nullptr};
    const PlaneShape shape{1, round_up(plane.rows(), layout::step),
                           round_up(plane.columns(), layout::step)};
    const Array memory = engine_.allocate<float>({shape.rows, shape.pitch()});
    PlaneConverter(engine_, DType::f32, DType::f32, {})(plane, 0, 0, shape.over(memory));
    return memory;
  }

  Engine& engine_;
  const KernelField& field_;
  PerPixelVariant variant_;
  const Kernel& source_;
  GeneratedKernel kernel_;
  TapOrder order_;
  Array entries_;
  bool by_rows_;
  Collapsible polynomials_;
  Region panel_;
  Array table_;
};

}  // namespace

double per_pixel_cost(const Engine& engine, const KernelField& field, const PlaneSet& planes) {
  return cost_of(cheapest_variant(engine, field, planes, false), field);
}

std::unique_ptr<Method> make_per_pixel(Engine& engine, const KernelField& field,
                                       const PlaneSet& planes, bool centred) {
  return std::make_unique<PerPixel>(engine, field,
                                    cheapest_variant(engine, field, planes, centred));
}

}  // namespace calotype::convolve
