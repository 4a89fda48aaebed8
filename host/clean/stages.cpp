#include "host/clean/stages.hpp"

#include <algorithm>
#include <bit>

#include "cuda/clean/component_loop.hpp"
#include "host/common/transfers.hpp"
#include "kernels/clean.hpp"

namespace calotype::clean {

View window(const View& plane, Point corner, Size size) {
  return plane.slice(0, corner.y, corner.y + size.height).slice(1, corner.x, corner.x + size.width);
}

View layer(const View& stack, std::int64_t index) {
  return {stack.slice(0, index, index + 1).data(),
          stack.type(),
          {stack.shape()[1], stack.shape()[2]},
          {stack.strides()[1], 1},
          stack.location()};
}

View stacked(const View& plane) {
  return {plane.data(),
          plane.type(),
          {1, plane.rows(), plane.columns()},
          {0, plane.strides()[0], 1},
          plane.location()};
}

float highest_of(std::span<const float> scores) {
  // They order as their bits do, and those the compiler vectorises.
  std::int32_t bits = 0;
  for (const float score : scores) bits = std::max(bits, std::bit_cast<std::int32_t>(score));
  return std::bit_cast<float>(bits);
}

Stages::Stages(Engine& engine)
    : engine_(engine),
      executor_(engine, kernels::clean_loop),
      pad_(engine, kernels::clean_pad, "f32"),
      add_(engine, kernels::clean_add, "f32"),
      maxima_(engine, kernels::clean_maxima, "f32"),
      product_(engine, kernels::clean_product, "f32") {}

Array Stages::adopt(const View& source) const {
  if (source.rank() == 0) return {};
  if (source.type() == DType::f32) {
    return source.strides()[1] == 1 ? engine_.on_device(source) : engine_.copy_to_device(source);
  }
  const Array reachable = engine_.on_device(source);
  Array converted = plane(Size::of(source));
  executor_.for_each(source.size(),
                     SamplePixels{ImageSamples(reachable), 1, converted.pointer<float>()});
  return converted;
}

Array Stages::constant(Size size, float value) const {
  return constant_plane(engine_, size.shape(), DType::f32, value);
}

Array Stages::fetch(const Array& array) const { return on_host(engine_, array); }

void Stages::pad(const View& source, Point corner, float gain, const View& target) const {
  pad_(KernelBuffer(source), static_cast<int>(corner.x), static_cast<int>(corner.y), gain,
       KernelBuffer(target));
}

void Stages::add(const View& base, const View& other, float gain, const View& target,
                 bool zero_is_blank) const {
  add_(KernelBuffer(base), KernelBuffer(other), gain, zero_is_blank, KernelBuffer(target));
}

void Stages::maxima(const View& stack, const View& weights, bool positive,
                    const View& target) const {
  maxima_(KernelBuffer(stack), KernelBuffer(weights), positive, KernelBuffer(target));
}

Array Stages::segment_maxima(const View& source, bool positive) const {
  const Size size = Size::of(source);
  const Array segments = plane({(size.width - 1) / Segment::points + 1, size.height});
  maxima(stacked(source), constant(size, 1), positive, segments);
  return fetch(segments);
}

std::vector<float> Stages::row_peaks(const View& scores) const {
  std::vector<float> peaks(scores.rows());
  const std::int64_t width = scores.columns();
  const float* const first = scores.pointer<float>();
  engine_.threads().parallel_ranges(
      scores.rows(), (1 << 16) / width + 1, [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t y = begin; y < end; ++y)
          peaks[y] = highest_of({first + y * width, first + (y + 1) * width});
      });
  return peaks;
}

Array Stages::spectrum(const View& source, Point corner, Size grid, float gain) {
  const std::int64_t filled = std::clamp<std::int64_t>(source.rows() - corner.y, 1, grid.height);
  const Array padded = plane(grid);
  pad(source, corner, gain, executor_.on_gpu() ? padded : padded.first(filled));
  Array result = engine_.allocate<float>({grid.height, grid.width / 2 + 1, 2});
  transform(grid).forward(padded, filled, result);
  return result;
}

Array Stages::product(const View& a, const View& b, Size grid, float gain) const {
  Array result = engine_.allocate<float>({grid.height, grid.width / 2 + 1, 2});
  product_(KernelBuffer(a), KernelBuffer(b), gain, KernelBuffer(result));
  return result;
}

void Stages::inverse(const View& spectrum, const View& target, std::int64_t begin,
                     std::int64_t end) {
  transform(Size::of(target)).inverse(spectrum, begin, end, target);
}

Fft& Stages::transform(Size grid) {
  // Far more than one problem needs, so ever new sizes cannot pile plans up.
  constexpr std::size_t most_plans = 64;
  if (transforms_.size() > most_plans) {
    engine_.synchronize();
    transforms_.clear();
  }
  std::unique_ptr<Fft>& plan = transforms_[grid];
  if (!plan) plan = Fft::make(engine_, grid.height, grid.width);
  return *plan;
}

LinearFilter::LinearFilter(Stages& stages, Size image, const View& kernel, Point centre)
    : stages_(&stages), image_(image), centre_(centre) {
  // What wraps round then lands outside the window that is read.
  const auto side = [](std::int64_t pixels, std::int64_t taps, std::int64_t middle) {
    return Fft::good_size(std::max(pixels + std::max(middle, taps - 1 - middle), taps));
  };
  grid_ = {side(image.width, kernel.columns(), centre.x),
           side(image.height, kernel.rows(), centre.y)};
  spectrum_ = stages.spectrum(kernel, {}, grid_);
}

Array LinearFilter::operator()(const View& plane) const {
  const Array product = stages_->product(stages_->spectrum(plane, {}, grid_), spectrum_, grid_,
                                         1.0F / static_cast<float>(grid_.width * grid_.height));
  const Array full = stages_->plane(grid_);
  stages_->inverse(product, full, centre_.y, centre_.y + image_.height);
  return {window(full, centre_, image_), full.owner()};
}

}  // namespace calotype::clean
