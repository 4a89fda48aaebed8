#include "host/convolve/convolution.hpp"

#include <limits>
#include <optional>

#include "generators/common/layout.hpp"
#include "generators/convolve/variants.hpp"
#include "host/convolve/combine.hpp"
#include "host/convolve/frames.hpp"
#include "host/convolve/mask_spread.hpp"
#include "host/convolve/per_pixel.hpp"
#include "runtime/progress.hpp"

namespace calotype::convolve {
namespace {

using Strategy = ConvolveOptions::Strategy;
using Use = Convolution::Use;

/// Near-equal parts of about `largest`, none under the kernels' least, in raster order.
std::vector<Region> cut(const Region& region, const Method::Size& largest, int row_step) {
  const auto edges = [](std::int64_t size, std::int64_t most, std::int64_t least,
                        std::int64_t step) {
    const std::int64_t steps = size / step;
    const std::int64_t parts = std::max<std::int64_t>(
        std::min((size + most) / (most + 1), steps / ((least + step - 1) / step)), 1);
    std::vector<std::int64_t> list(parts + 1, size);
    for (std::int64_t part = 0; part < parts; ++part) list[part] = steps * part / parts * step;
    return list;
  };
  const auto across = edges(region.width, largest.width, least_width, 16);
  const auto down = edges(region.height, largest.height, least_height, row_step);
  std::vector<Region> parts;
  for (std::size_t row = 1; row < down.size(); ++row) {
    for (std::size_t column = 1; column < across.size(); ++column) {
      parts.push_back({region.x + across[column - 1], region.y + down[row - 1],
                       across[column] - across[column - 1], down[row] - down[row - 1]});
    }
  }
  return parts;
}

/// The frame without the planes that the other lacks.
Frame in_common(Frame frame, const Frame& other) {
  for (View Frame::* plane : {&Frame::image, &Frame::variance, &Frame::mask}) {
    if ((other.*plane).rank() == 0) frame.*plane = {};
  }
  return frame;
}

bool rows_start_at_multiples(const Frame& frame, std::int64_t pixels) {
  return std::ranges::all_of(
      std::array{frame.image, frame.variance, frame.mask}, [&](const View& plane) {
        const auto address = reinterpret_cast<std::uintptr_t>(plane.data());
        return address % (pixels * size_of(plane.type())) == 0 && plane.strides()[0] % pixels == 0;
      });
}

PlaneSet planes_of(const Frame& source, const Frame& target) {
  const bool aligned = !source.image.location().is_host() && target.region.width % 4 == 0 &&
                       target.region.width >= layout::least_width(true) &&
                       rows_start_at_multiples(source, 4) && rows_start_at_multiples(target, 2);
  return {source.image.rank() > 0, source.variance.rank() > 0,
          source.mask.rank() > 0 ? 8 * static_cast<int>(size_of(source.mask.type())) : 0, aligned};
}

/// What is kept while the region and the planes stay the same.
struct Layout {
  Layout(Engine& engine, const KernelModel& model, bool normalize, Use use, Strategy wanted,
         const Region& covered, const PlaneSet& present)
      : region(covered), planes(present), field(model, normalize, covered) {
    if (wanted != Strategy::per_pixel && (planes.image || planes.variance)) {
      constexpr double endless = std::numeric_limits<double>::infinity();
      method = make_combine(
          engine, field, planes,
          wanted == Strategy::combine ? endless : per_pixel_cost(engine, field, planes),
          use == Use::once ? static_cast<double>(region.width * region.height) : endless);
    }
    strategy = method ? Strategy::combine : Strategy::per_pixel;
    if (!method) {
      const bool centred = 2 * model.left() + 1 == model.width &&
                           2 * model.top() + 1 == model.height && planes.image && planes.variance;
      method = make_per_pixel(engine, field, planes, centred);
    }
    if (planes.mask_bits > 0 && !method->spreads_mask()) {
      spread.emplace(engine, field, planes.mask_bits == 16 ? DType::u16 : DType::u32);
    }
  }

  Region region;
  PlaneSet planes;
  KernelField field;
  std::unique_ptr<Method> method;
  Strategy strategy = Strategy::per_pixel;
  std::optional<MaskSpread> spread;
  Region prepared;
};

}  // namespace

class Convolution::Plan {
 public:
  Plan(Engine& engine, KernelModel model, bool normalize, Use use, Strategy strategy)
      : engine_(engine),
        model_(std::move(model)),
        normalize_(normalize),
        use_(use),
        strategy_(strategy) {
    model_.check();
  }

  Region reach(const Region& source) const {
    return {source.x + model_.left(), source.y + model_.top(),
            std::max<std::int64_t>(source.width - model_.width + 1, 0),
            std::max<std::int64_t>(source.height - model_.height + 1, 0)};
  }

  Strategy run(const Frame& source, const Frame& target, std::uint32_t copied, const Hooks& hooks) {
    const Region region = reach(source.region).intersect(target.region);
    if (region.empty()) return Strategy::per_pixel;
    const PlaneSet planes = planes_of(source.window(taps_of(region)), target.window(region));
    if (!layout_ || layout_->region != region || layout_->planes != planes) {
      layout_.reset();
      layout_ =
          std::make_unique<Layout>(engine_, model_, normalize_, use_, strategy_, region, planes);
    }
    if (region.width >= least_width && region.height >= least_height) {
      run_tiles(source, target.window(region), copied, hooks);
      return layout_->strategy;
    }

    const Region padded{region.x, region.y, std::max<std::int64_t>(region.width, least_width),
                        std::max<std::int64_t>(region.height, least_height)};
    const OwnedFrame input = allocate_like(engine_, source, taps_of(padded));
    const OwnedFrame output = allocate_like(engine_, target, padded);
    copy_nearest(engine_, source, input.view());
    run_tiles(input.view(), output.view(), copied, {.progress = hooks.progress});
    copy_nearest(engine_, output.view(), target.window(region));
    if (hooks.after_band) hooks.after_band(region);
    return layout_->strategy;
  }

 private:
  Region taps_of(const Region& region) const {
    return {region.x - model_.left(), region.y - model_.top(), region.width + model_.width - 1,
            region.height + model_.height - 1};
  }

  void run_tiles(const Frame& source, const Frame& target, std::uint32_t copied,
                 const Hooks& hooks) {
    Method& method = *layout_->method;
    const std::vector<Region> panels = cut(target.region, method.largest_panel(), 1);
    std::vector<std::vector<Region>> tiles;
    std::int64_t count = 0;
    for (const Region& panel : panels) {
      count += std::ssize(tiles.emplace_back(cut(panel, method.largest_tile(), method.row_step())));
    }
    ProgressCounter progress(hooks.progress, count);
    const auto run_tile = [&](const Region& region) {
      const Frame input = source.window(taps_of(region));
      const Frame tile = target.window(region);
      if (layout_->planes.image || layout_->planes.variance) method.apply(input, tile, copied);
      if (layout_->spread) {
        (*layout_->spread)(input.mask, source.region.window(source.mask, region), copied,
                           tile.mask);
      }
      if (hooks.after_band) hooks.after_band(region);
      progress.step();
    };

    for (std::size_t n = 0; n < panels.size(); ++n) {
      if (std::exchange(layout_->prepared, {}) != panels[n]) method.prepare(panels[n]);
      layout_->prepared = panels[n];
      if (engine_.location().is_host()) {
        engine_.threads().parallel_for(std::ssize(tiles[n]),
                                       [&](std::int64_t tile, int) { run_tile(tiles[n][tile]); });
      } else {
        std::ranges::for_each(tiles[n], run_tile);
      }
    }
  }

  Engine& engine_;
  KernelModel model_;
  bool normalize_;
  Use use_;
  Strategy strategy_;
  std::unique_ptr<Layout> layout_;
};

Convolution::Convolution(Engine& engine, const KernelModel& model, bool normalize, Use use,
                         Strategy strategy)
    : plan_(std::make_unique<Plan>(engine, model, normalize, use, strategy)) {}

Convolution::Convolution(Convolution&&) noexcept = default;
Convolution& Convolution::operator=(Convolution&&) noexcept = default;
Convolution::~Convolution() = default;

Region Convolution::reach(const Region& source) const { return plan_->reach(source); }

Strategy Convolution::run(const Frame& source, const Frame& target, std::uint32_t copied,
                          const Hooks& hooks) {
  return plan_->run(in_common(source, target), in_common(target, source), copied, hooks);
}

}  // namespace calotype::convolve
