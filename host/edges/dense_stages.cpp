#include "host/edges/dense_stages.hpp"

#include <fmt/format.h>

#include <cmath>

#include "cuda/edges/band_layout.hpp"
#include "generators/common/layout.hpp"
#include "kernels/common.hpp"
#include "kernels/edges.hpp"

namespace calotype::edges {
namespace {

bool is_toed(const EdgeOptions& options) { return options.method == EdgeOptions::Method::toed; }

Array upload(Engine& engine, const std::vector<double>& values, DType real, const Dims& shape) {
  if (real == DType::f64) return engine.copy_to_device(View(values.data(), shape));
  const std::vector<float> rounded(values.begin(), values.end());
  return engine.copy_to_device(View(rounded.data(), shape));
}

Field field_of(const EdgeOptions& options, const View& image) {
  if (options.input == EdgeOptions::Input::probability) return Field::probability;
  const bool colour = options.colour == EdgeOptions::Colour::channels;
  return colour && image.channels() >= colour_planes ? Field::colour : Field::gradient;
}

PlaneConverter::Rules conversion(const EdgeOptions& options, DType type) {
  // The original pads with zeros, and reads a colour file as 8-bit grey.
  if (is_toed(options)) return {.mirror = false, .round_luma = type == DType::u8};
  if (options.input != EdgeOptions::Input::probability) return {};
  return {.scale = type == DType::u8 ? 1 / 255.0 : type == DType::u16 ? 1 / 65535.0 : 1};
}

std::string suppress_variant(const EdgeOptions& options, Field field, const View& taps) {
  const bool compact = taps.type() == DType::f32 && taps.shape()[3] == compact_window;
  const char* kind = is_toed(options)              ? "toed"
                     : field == Field::probability ? "probability"
                     : field == Field::colour      ? "colour"
                     : compact                     ? "compact"
                                                   : "gradient";
  return fmt::format("{}_grid{}_{}", kind, options.grid, name_of(taps.type()));
}

/// Drops `margin` rows and columns from the top and the left.
View inset(const View& planes, int margin) {
  return planes.slice(1, margin, planes.shape()[1]).slice(2, margin, planes.shape()[2]);
}

}  // namespace

DeviceFilters::DeviceFilters(Engine& engine, const EdgeOptions& options, DType real)
    : design(is_toed(options) ? toed_filters(options.sigma)
                              : standard_filters(options.sigma, options.grid)),
      smoothing(upload(engine, design.smoothing, real, {std::ssize(design.smoothing)})),
      taps(upload(engine, design.taps, real,
                  {options.grid, options.grid, derivative_orders, design.window})) {}

DenseStages::DenseStages(Engine& engine, const EdgeOptions& options, const DeviceFilters& filters,
                         const View& image, const View& orientation)
    : options_(options),
      filters_(filters),
      image_(image),
      orientation_(orientation),
      field_(field_of(options, image)),
      convert_(engine, image.type(), filters.taps.type(), conversion(options, image.type())),
      suppress_(engine, kernels::edges_suppress, suppress_variant(options, field_, filters.taps)) {
  const DType real = filters.taps.type();
  if (!orientation.empty()) {
    convert_orientation_.emplace(engine, orientation.type(), real, PlaneConverter::Rules{});
  }
  if (!filters.smoothing.empty()) smooth_.emplace(engine, kernels::common_smooth, name_of(real));
  if (options.maps) {
    maps_.emplace(engine, kernels::edges_maps,
                  fmt::format("planes{}_{}", shapes(0).converted.planes, name_of(real)));
  }
  if (is_toed(options)) return;

  noise_ = filters.design.rounding_noise(real);
  // A sharp step bends by 1 / (sigma grid)^2 between nodes; this admits edges 25 times as wide.
  if (field_ != Field::probability)
    least_bend_ = 1 / std::pow(25 * options.sigma * options.grid, 2);
}

DenseStages::Shapes DenseStages::shapes(int rows) const {
  const bool gpu = !image_.location().is_host();
  const std::int64_t planes = field_ == Field::colour ? colour_planes : 1;
  // A whole number of the widest vectors, and of the words that collection packs signs into.
  const std::int64_t width = std::max<std::int64_t>(
      round_up(image_.columns() + 2 * ridge_margin, gpu ? 32 : 16), layout::least_width(gpu));
  const std::int64_t height = std::max(rows + 2 * ridge_margin, layout::least_height(gpu));
  const std::int64_t window = filters_.design.window + 2 * window_offset;
  const PlaneShape smooth{planes, round_up(height + window, layout::step),
                          round_up(width + window, layout::step)};
  const auto blur = std::ssize(filters_.design.smoothing);
  return {{planes, smooth.rows + blur, smooth.columns + blur},
          smooth_ ? smooth : PlaneShape{},
          convert_orientation_ ? PlaneShape{1, smooth.rows, smooth.columns} : PlaneShape{},
          {1, height * options_.grid, width * options_.grid}};
}

std::int64_t DenseStages::scratch_size(int rows) const {
  const Shapes shape = shapes(rows);
  return shape.converted.elements() + shape.smooth.elements() + shape.orientation.elements() +
         shape.ridge.elements();
}

BandPlanes DenseStages::run(int top, int rows, const View& scratch, const View& maps) const {
  const Shapes shape = shapes(rows);
  std::int64_t used = 0;
  const auto take = [&](const PlaneShape& planes) {
    return planes.over(
        scratch.slice(0, std::exchange(used, used + planes.elements()), scratch.size()));
  };
  const View converted = take(shape.converted);
  const View smooth = smooth_ ? take(shape.smooth) : converted;
  const View ridge = take(shape.ridge);
  constexpr int node_margin = ridge_margin + window_offset;
  const int lead = window_lead(filters_.design.window) + filters_.design.smoothing_radius();

  convert_(image_, -node_margin - lead, top - node_margin - lead, converted);
  if (smooth_) {
    (*smooth_)(KernelBuffer(converted), KernelBuffer(filters_.smoothing), KernelBuffer(smooth));
  }
  if (maps_) fill_maps(smooth, top, rows, maps);

  const auto suppress = [&](const auto&... extras) {
    const View nodes(ridge.data(), ridge.type(), {shape.ridge.rows, shape.ridge.columns},
                     {shape.ridge.pitch(), 1}, ridge.location());
    suppress_(KernelBuffer(smooth), KernelBuffer(filters_.taps), *options_.threshold, noise_,
              least_bend_, extras..., KernelBuffer(nodes));
  };
  if (field_ != Field::probability) {
    suppress();
    return {smooth, ridge, {}};
  }
  const View probability = inset(converted, lead);
  const View angles = convert_orientation_ ? take(shape.orientation) : probability;
  if (convert_orientation_) {
    (*convert_orientation_)(orientation_, -node_margin, top - node_margin, angles);
  }
  suppress(KernelBuffer(probability), KernelBuffer(angles), convert_orientation_.has_value());
  return {smooth, ridge, convert_orientation_ ? inset(angles, window_offset) : View()};
}

void DenseStages::fill_maps(const View& smooth, int top, int rows, const View& maps) const {
  const std::int64_t grid = options_.grid;
  const View band = maps.slice(1, top * grid, std::min((top + rows) * grid, maps.shape()[1]));
  const Dims& strides = band.strides();
  const View by_phase(band.data(), band.type(),
                      {map_count, band.shape()[1], image_.columns(), grid},
                      {strides[0], strides[1], grid, 1}, band.location());
  (*maps_)(KernelBuffer(smooth), KernelBuffer(filters_.taps), KernelBuffer(by_phase));
}

}  // namespace calotype::edges
