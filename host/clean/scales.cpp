#include "host/clean/scales.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "cuda/common/image_samples.hpp"
#include "generators/clean/tiles.hpp"
#include "host/common/gaussian.hpp"
#include "host/common/text_lists.hpp"
#include "runtime/fail.hpp"

namespace calotype::clean {
namespace {

using Method = CleanOptions::Method;

/// Schwab's approximation of the prolate spheroidal function, for v below 1.
double spheroidal(double v) {
  struct Part {
    double end;
    std::array<double, 5> p;
    std::array<double, 3> q;
  };
  constexpr Part inner{0.75,
                       {8.203343e-2, -3.644705e-1, 6.278660e-1, -5.335581e-1, 2.312756e-1},
                       {1, 8.212018e-1, 2.078043e-1}};
  constexpr Part outer{1,
                       {4.028559e-3, -3.697768e-2, 1.021332e-1, -1.201436e-1, 6.412774e-2},
                       {1, 9.599102e-1, 2.918724e-1}};
  const auto& [end, p, q] = v < inner.end ? inner : outer;
  const double d = v * v - end * end;
  return (p[0] + d * (p[1] + d * (p[2] + d * (p[3] + d * p[4])))) / (q[0] + d * (q[1] + d * q[2]));
}

/// value(x, y) at each offset from the centre, divided by the sum.
template <class Value>
Array sampled(Size radius, Value value) {
  Array kernel(DType::f32, {2 * radius.height + 1, 2 * radius.width + 1});
  double sum = 0;
  auto* tap = kernel.pointer<float>();
  for (std::int64_t y = -radius.height; y <= radius.height; ++y) {
    for (std::int64_t x = -radius.width; x <= radius.width; ++x) {
      sum += * tap++ = static_cast<float>(value(x, y));
    }
  }
  if (!(sum > 0) || !std::isfinite(sum)) {
    fail(Error::Kind::invalid_input, "a scale's kernel must have a finite sum above zero");
  }
  for (float& each : kernel.span<float>()) each = static_cast<float>(each / sum);
  return kernel;
}

std::int64_t margin_of(const CleanOptions& options, double size) {
  return std::llround(std::ceil(options.method == Method::cornwell ? 1.5 * size : size / 2));
}

}  // namespace

std::vector<double> scale_sizes(const CleanOptions& options, double beam, Size image,
                                std::vector<std::string>& warnings) {
  if (options.method == Method::hogbom) return {0};
  const std::int64_t side = std::min(image.width, image.height);
  std::vector<double> sizes = parse_numbers(options.scales, "scales");
  if (sizes.empty()) {
    sizes = {0};
    // Whole pixels, so that the planes of a cube can share their kernels.
    const double first = std::max(4 * beam, 4.0);
    for (int octave = 0; 2 * std::ldexp(first, octave) < side; ++octave) {
      const double width = std::ldexp(first, octave);
      sizes.push_back(std::round(options.method == Method::cornwell ? width / 2 : width));
    }
    std::erase_if(sizes, [&](double size) { return 2 * margin_of(options, size) >= side; });
    sizes.resize(std::min<std::size_t>(sizes.size(), options.max_scales));
    return sizes;
  }
  std::ranges::sort(sizes);
  sizes.erase(std::ranges::unique(sizes).begin(), sizes.end());
  while (!sizes.empty() && 2 * margin_of(options, sizes.back()) >= side) {
    warnings.push_back(
        fmt::format("Scale {} does not fit in the image, and was dropped.", sizes.back()));
    sizes.pop_back();
  }
  if (sizes.empty()) fail(Error::Kind::invalid_option, "none of the scales fits in the image");
  return sizes;
}

Scale make_scale(const CleanOptions& options, double size) {
  const bool cornwell = options.method == Method::cornwell;
  const bool gaussian = !cornwell && options.shape == CleanOptions::Shape::gaussian;
  const double sigma = 3 * size / 16;
  const std::int64_t radius = std::llround(std::ceil(cornwell   ? std::max(size - 1, 0.0)
                                                     : gaussian ? 5 * sigma
                                                                : size / 2));
  const auto profile = [&](double r) -> double {
    if (r == 0) return cornwell ? spheroidal(0) : 1;
    if (gaussian) return std::exp(-r * r / (2 * sigma * sigma));
    if (r >= size) return 0;
    const double taper = 1 - r * r / (size * size);
    if (cornwell) return taper * spheroidal(r / size);
    return r > radius + 1.0 ? 0 : taper * (1 + std::cos(std::numbers::pi * r / (radius + 1.0))) / 2;
  };
  const double fwhm = cornwell ? 0.72 * size : fwhm_per_sigma * sigma;
  // Three and a half points or more to the kernel's width.
  const int shift = std::max(std::ilogb(std::max(fwhm, 1.0) / (fwhm_per_sigma * 1.5)), 0);
  return {
      size, fwhm,
      sampled({radius, radius},
              [&](std::int64_t x, std::int64_t y) { return profile(std::sqrt(x * x + y * y)); }),
      margin_of(options, size), shift};
}

Scale make_scale(const View& kernel, Size image) {
  if (kernel.rank() != 2 || !kernel.location().is_host() || kernel.rows() % 2 == 0 ||
      kernel.columns() % 2 == 0 ||
      std::max(kernel.rows(), kernel.columns()) > std::min(image.width, image.height)) {
    fail(Error::Kind::invalid_input,
         "a scale's kernel must be odd by odd, no larger than the image, and on the host, but its "
         "shape is ({})",
         kernel.shape().text());
  }
  const Size radius{kernel.columns() / 2, kernel.rows() / 2};
  const ImageSamples taps(kernel);
  const auto tap = [&](std::int64_t x, std::int64_t y) {
    return taps.element((y + radius.height) * taps.row_stride +
                        (x + radius.width) * taps.column_stride);
  };
  const Array own = sampled(radius, [&](std::int64_t x, std::int64_t y) {
    if (!(std::abs(tap(-x, y) - tap(x, y)) + std::abs(tap(x, -y) - tap(x, y)) <=
          1e-5 * std::abs(tap(0, 0)) + 1e-5 * std::abs(tap(x, y)))) {
      fail(Error::Kind::invalid_input,
           "a scale's kernel must be finite, and equal to its mirror images");
    }
    return tap(x, y);
  });
  const std::int64_t reach = std::max(radius.width, radius.height);
  const double area = 1 / std::ranges::max(own.span<float>());
  return {2.0 * reach, reach > 0 ? fwhm_per_sigma * std::sqrt(area / (2 * std::numbers::pi)) : 0,
          own, reach};
}

ScaleBank::ScaleBank(Stages& stages, Size image, std::vector<Scale> scales)
    : stages_(&stages), image_(image), scales_(std::move(scales)) {
  const std::int64_t step = std::int64_t{4} << std::ranges::max(scales_, {}, &Scale::shift).shift;
  grid_ = {Fft::good_size(image.width, step), Fft::good_size(image.height, step)};

  Size sheet{0, model_tile};
  for (const Scale& scale : scales_) {
    atlas_rows_.push_back(sheet.height);
    sheet = {std::max(sheet.width, scale.kernel.columns() + 2 * model_tile),
             sheet.height + scale.kernel.rows() + model_tile};
  }
  const Array atlas(DType::f32, sheet.shape());
  std::ranges::fill(atlas.span<float>(), 0);

  for (int index = 0; index < count(); ++index) {
    const View& kernel = scales_[index].kernel;
    const Size size = band(index);
    const std::int64_t stride = grid_.width / size.width;
    const Array wrapped(DType::f32, scales_[index].is_point() ? Dims{1, 1} : size.shape());
    std::ranges::fill(wrapped.span<float>(), 0);
    double sum = 0;
    for (std::int64_t row = 0; row < kernel.rows(); ++row) {
      std::copy_n(&kernel.at<float>(row), kernel.columns(),
                  &atlas.at<float>(atlas_rows_[index] + row, model_tile));
      const std::int64_t y = row - kernel.rows() / 2;
      if (y % stride != 0) continue;
      for (std::int64_t x = -(kernel.columns() / 2 / stride); x * stride <= kernel.columns() / 2;
           ++x) {
        const float tap = kernel.at<float>(row, x * stride + kernel.columns() / 2);
        wrapped.at<float>((y / stride + size.height) % size.height,
                          (x + size.width) % size.width) += tap;
        sum += tap;
      }
    }
    spectra_.push_back(scales_[index].is_point() ? Array()
                                                 : stages.spectrum(stages.adopt(wrapped), {}, size,
                                                                   static_cast<float>(1 / sum)));
  }
  atlas_ = stages.engine().copy_to_device(atlas);
}

Size ScaleBank::band(int scale) const {
  return grid_.coarsened(std::max(scales_[scale].shift - 1, 0));
}

void ScaleBank::convolve(const View& a, const View& b, const View& target) const {
  const float gain = 1.0F / static_cast<float>(grid_.width * grid_.height);
  stages_->inverse(stages_->product(a, b, Size::of(target), gain), target, 0, target.rows());
}

}  // namespace calotype::clean
