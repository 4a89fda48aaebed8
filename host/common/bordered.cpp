#include "host/common/bordered.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "generators/common/layout.hpp"
#include "kernels/common.hpp"

namespace calotype {

View plane_of(const View& planes, int index) {
  const View one = planes.slice(0, index, index + 1);
  return {one.data(),
          one.type(),
          {one.shape()[1], one.shape()[2]},
          {one.strides()[1], 1},
          one.location()};
}

Array allocate_planes(Engine& engine, const PlaneShape& shape) {
  const Array memory = engine.allocate<float>({shape.elements()});
  return {shape.over(memory), memory.owner()};
}

View Bordered::bordered(int index) const {
  return plane_of(planes, index).slice(0, 0, height + 2 * margin).slice(1, 0, width + 2 * margin);
}

View Bordered::inner(int index) const {
  return bordered(index).slice(0, margin, margin + height).slice(1, margin, margin + width);
}

View Bordered::image() const {
  return {inner().data(),
          DType::f32,
          {height, width, planes.rows()},
          {planes.strides()[1], 1, planes.strides()[0]},
          planes.location()};
}

Borderer::Borderer(Engine& engine, int margin)
    : engine_(&engine), margin_(margin), smooth_(engine, kernels::common_smooth, "f32") {}

Filter Borderer::filter(std::span<const double> taps) const {
  const double total = std::reduce(taps.begin(), taps.end());
  std::vector<float> padded(round_up(std::ssize(taps), layout::step));
  std::ranges::transform(taps, padded.begin(), [&](double tap) { return tap / total; });
  return {engine_->copy_to_device(View(padded.data(), {std::ssize(padded)})),
          static_cast<int>(taps.size() / 2)};
}

Bordered Borderer::operator()(const View& image, int planes, const Filter& filter) const {
  const bool gpu = !engine_->location().is_host();
  const auto padded = [&](std::int64_t size, std::int64_t least) {
    return std::max(round_up(size + 2 * margin_, layout::step), least);
  };
  const PlaneShape shape{planes, padded(image.rows(), layout::least_height(gpu)),
                         padded(image.columns(), layout::least_width(gpu))};
  const Bordered result{allocate_planes(*engine_, shape), static_cast<int>(image.columns()),
                        static_cast<int>(image.rows()), margin_};
  const PlaneConverter convert(*engine_, image.type(), DType::f32, {});

  // On the CPU a band is filtered while it is in cache.
  const std::int64_t length = filter.taps.size();
  const std::int64_t band = gpu ? shape.rows : std::max<std::int64_t>(32, 2 * length);
  const PlaneShape wider{planes, band + length, shape.columns + length};
  const Array scratch = engine_->allocate<float>(
      {gpu ? 1 : engine_->threads().size(), length > 0 ? wider.elements() : 0});
  engine_->threads().parallel_for((shape.rows + band - 1) / band, [&](std::int64_t index,
                                                                      int worker) {
    const std::int64_t top = index * band;
    const std::int64_t rows = std::min(band, shape.rows - top);
    const View target = result.planes.slice(1, top, top + rows);
    const int reach = margin_ + filter.radius;
    if (length == 0) return convert(image, -reach, top - reach, target);
    const View source = wider.over(scratch.slice(0, worker, worker + 1)).slice(1, 0, rows + length);
    convert(image, -reach, top - reach, source);
    smooth_(KernelBuffer(source), KernelBuffer(filter.taps), KernelBuffer(target));
  });
  return result;
}

}  // namespace calotype
