#include "host/dic/images.hpp"

#include <numbers>

#include "cuda/dic/interpolants.hpp"
#include "generators/dic/layout.hpp"
#include "host/common/transfers.hpp"
#include "kernels/dic.hpp"
#include "runtime/fail.hpp"

namespace calotype::dic {
namespace {

/// What sampling a B-spline at whole pixels does to a frequency.
template <class Kernel>
double spline_response(double frequency) {
  const Weights<Kernel, double> weights(0);
  return weights.apply([&](int tap) { return std::cos(frequency * (tap - taps_before<Kernel>)); });
}

}  // namespace

void require_frame(const View& image, std::string_view what) {
  require_image(image, what);
  if ((image.rows() + margin) * (image.columns() + margin) > most_pixels + most_pixels / 50) {
    fail(Error::Kind::invalid_input,
         "{} is {} x {} pixels, but at most {} million can be correlated", what, image.columns(),
         image.rows(), most_pixels / 1'000'000);
  }
}

void require_frame(const View& image, std::string_view what, int width, int height) {
  require_size(image, what, width, height, "the reference");
}

Plane plane_of(const Bordered& image) {
  return {image.inner().pointer<float>(), static_cast<int>(image.planes.strides()[1]),
          static_cast<int>(image.planes.strides()[0]), image.width, image.height};
}

Plane ReferencePlanes::plane() const {
  return {planes.pointer<float>(), static_cast<int>(planes.strides()[1]),
          static_cast<int>(planes.strides()[0]), width, height};
}

ImageStages::ImageStages(Engine& engine)
    : border(engine, margin),
      engine_(&engine),
      reduce_(engine, kernels::dic_reduce, "f32"),
      gradients_(engine, kernels::dic_gradients, "f32") {}

Filter ImageStages::filter(double sigma, int spline_degree) const {
  const int blur_radius = static_cast<int>(std::ceil(4 * sigma));
  // The prefilters' taps fall by 0.27 and 0.43 a pixel, to a few millionths there.
  const int radius = blur_radius + (spline_degree == 5 ? 15 : spline_degree == 3 ? 9 : 0);
  if (radius == 0) return {};

  const int frequencies = 4 * radius;
  std::vector<double> exact(2 * radius + 1);
  for (int index = 0; index < frequencies; ++index) {
    const double frequency = std::numbers::pi * (index + 0.5) / frequencies;
    double response = 1;
    for (int k = 1; k <= blur_radius; ++k) {
      response += 2 * std::exp(-k * k / (2 * sigma * sigma)) * std::cos(frequency * k);
    }
    if (spline_degree == 3) response /= spline_response<CubicSpline>(frequency);
    if (spline_degree == 5) response /= spline_response<QuinticSpline>(frequency);
    for (int k = -radius; k <= radius; ++k) exact[radius + k] += response * std::cos(frequency * k);
  }
  return border.filter(exact);
}

Array ImageStages::reduce(const Bordered& fine) const {
  const PlaneShape shape{fine.planes.rows(), std::max(fine.height / 2, 1),
                         std::max(fine.width / 2, 1)};
  const Array planes = allocate_planes(*engine_, shape);
  for (int index = 0; index < shape.planes; ++index) {
    reduce_(KernelBuffer(fine.bordered(index), {-margin, -margin}),
            KernelBuffer(calotype::plane_of(planes, index)));
  }
  return {View(planes.data(), DType::f32, {shape.rows, shape.columns, shape.planes},
               {shape.pitch(), 1, planes.strides()[0]}, planes.location()),
          planes.owner()};
}

ReferencePlanes ImageStages::reference(const Bordered& image, const Bordered* mask, float least,
                                       bool erode) const {
  const Array planes =
      allocate_planes(*engine_, {reference_planes, image.height, image.width + widest_vector});
  const Array weights = mask != nullptr
                            ? Array(mask->bordered(), nullptr)
                            : constant_plane(*engine_, image.bordered().shape(), DType::f32, 1);
  gradients_(KernelBuffer(image.bordered(), {-margin, -margin}),
             KernelBuffer(weights, {-margin, -margin}), least, int{erode}, KernelBuffer(planes));
  return {planes, image.width, image.height};
}

const Bordered& Pyramid::level(int level) {
  if (levels_.empty())
    levels_.push_back(stages_->border(std::exchange(image_, {}), planes_, blur_));
  while (std::ssize(levels_) <= level) {
    levels_.push_back(stages_->border(stages_->reduce(levels_.back()), planes_));
  }
  return levels_[level];
}

Preparation::Preparation(const ImageStages& stages, double sigma, bool is_quintic)
    : quintic(is_quintic),
      blur(stages.filter(sigma)),
      spline(stages.filter(sigma, quintic ? 5 : 3)),
      coarse_spline(stages.filter(0, 3)) {}

Frame::Frame(const ImageStages& stages, const Preparation& preparation, const Array& image)
    : stages_(&stages),
      preparation_(&preparation),
      pyramid_(stages, image, 1, preparation.blur),
      splines_{stages.border(image, 1, preparation.spline)} {}

const Bordered& Frame::spline(int level) {
  while (std::ssize(splines_) <= level) {
    const Bordered& image = pyramid_.level(static_cast<int>(splines_.size()));
    splines_.push_back(stages_->border(image.image(), 1, preparation_->coarse_spline));
  }
  return splines_[level];
}

}  // namespace calotype::dic
