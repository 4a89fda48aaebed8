#include "host/lines/views.hpp"

#include <algorithm>
#include <atomic>
#include <numbers>
#include <numeric>

#include "cuda/common/image_samples.hpp"
#include "host/common/planes.hpp"
#include "host/common/transfers.hpp"
#include "runtime/fail.hpp"
#include "runtime/median.hpp"

namespace calotype::lines {
namespace {

constexpr std::int64_t most_segments = 200'000'000;

double half_view_of(const Camera& camera) {
  if (is_wide(camera.model)) return std::numbers::pi;
  const Lens lens(camera);
  double least = 1;
  for (int corner = 0; corner < 4; ++corner) {
    const auto ray =
        lens.unproject({corner % 2 == 0 ? 0.0 : camera.width, corner < 2 ? 0.0 : camera.height});
    least = std::min(least, ray ? ray->z : 0);
  }
  return std::acos(least);
}

ViewPose pose_of(const SfmModel& model, int index, const Segments& segments) {
  const PosedImage& image = model.images[index];
  if (image.camera < 0 || image.camera >= std::ssize(model.cameras)) {
    fail(Error::Kind::invalid_input, "its camera {} is not in the model", image.camera);
  }
  const Array& ends = segments.ends;
  if (!ends.empty() && (ends.rank() != 2 || ends.columns() != 4 || ends.rows() > no_row ||
                        !ends.location().is_host())) {
    fail(Error::Kind::invalid_input,
         "its segments must be n x 4 on the host, with n at most {}, not {}", no_row,
         ends.shape().text());
  }
  const Camera& camera = model.cameras[image.camera];
  const auto& r = image.rotation;
  ViewPose pose{index,
                segments.width > 0 ? resized(camera, segments.width, segments.height) : camera,
                {{{r[0], r[1], r[2]}, {r[3], r[4], r[5]}, {r[6], r[7], r[8]}}},
                {image.centre[0], image.centre[1], image.centre[2]},
                0};
  const auto& [x, y, z] = pose.axes;
  if (!(norm(cross(x, y) - z) + std::abs(norm(x) - 1) + std::abs(norm(y) - 1) +
            std::abs(dot(x, y)) <
        1e-3) ||
      !std::isfinite(norm(pose.centre))) {
    fail(Error::Kind::invalid_input, "its pose is not a rotation and a finite centre");
  }
  // Files round their matrices.
  pose.axes[0] = unit(cross(y, z));
  pose.axes[2] = unit(z);
  pose.axes[1] = cross(z, x);
  pose.half_view = half_view_of(pose.camera);
  pose.has_segments = !ends.empty();
  return pose;
}

/// Of a sample of the views, since each is compared with all.
double median_spacing(const std::vector<ViewPose>& poses, Vec3 origin) {
  double extent = 0;
  for (const ViewPose& pose : poses) extent = std::max(extent, norm(pose.centre - origin));
  std::vector<double> spacings;
  for (std::size_t index = 0; index < poses.size(); index += poses.size() / 64 + 1) {
    double least = HUGE_VAL;
    for (const ViewPose& other : poses) {
      // The cameras of a rig, or the faces of a panorama, may share a centre.
      const double distance = norm(other.centre - poses[index].centre);
      if (distance > 1e-7 * extent) least = std::min(least, distance);
    }
    if (std::isfinite(least)) spacings.push_back(least);
  }
  if (spacings.empty()) {
    fail(Error::Kind::invalid_input,
         "all images are taken from one place: lines need the poses of an SfM model, such as "
         "COLMAP's");
  }
  return median(spacings);
}

double sigma_of(const Views& views, const Lens& lens, const LineOptions& options) {
  if (options.sigma_p > 0) return std::sin(std::atan(options.sigma_p * lens.pixel()));
  const double depth = options.scene_depth.value_or(views.depth * views.unit);
  if (depth == 0)
    fail(Error::Kind::invalid_option,
         "a negative sigma_p needs scene_depth, since the model has no points");
  return -options.sigma_p / depth;
}

}  // namespace

Views::Views(const SfmModel& model, std::span<const Segments> segments, Report& report)
    : view_of_image(model.images.size()) {
  if (segments.size() != model.images.size()) {
    fail(Error::Kind::invalid_input, "the model has {} images, but there are segments for {}",
         model.images.size(), segments.size());
  }
  if (model.images.size() < 3) {
    fail(Error::Kind::invalid_input, "lines need an SfM model with at least 3 posed images, not {}",
         model.images.size());
  }
  int rescaled = 0;
  for (int index = 0; index < std::ssize(model.images); ++index) {
    try {
      poses.push_back(pose_of(model, index, segments[index]));
    } catch (const Error& error) {
      fail(error.kind(), "image {} ({}): {}", model.images[index].id, model.images[index].name,
           error.what());
    }
    rescaled += int{poses.back().camera.width != model.cameras[model.images[index].camera].width};
  }
  if (rescaled > 0) {
    report.warnings.push_back(fmt::format(
        "{} images differ in size from their cameras, which were rescaled to fit.", rescaled));
  }
  std::ranges::sort(poses, {}, [&](const ViewPose& pose) {
    const PosedImage& image = model.images[pose.image];
    return std::tie(image.name, image.rotation, image.centre, pose.image);
  });

  for (double Vec3::* axis : {&Vec3::x, &Vec3::y, &Vec3::z}) {
    std::vector<double> values(poses.size());
    std::ranges::transform(poses, values.begin(),
                           [&](const ViewPose& pose) { return pose.centre.*axis; });
    origin.*axis = median(values);
  }
  unit = median_spacing(poses, origin);
  for (int view = 0; ViewPose& pose : poses) {
    pose.centre = (pose.centre - origin) * (1 / unit);
    view_of_image[pose.image] = view++;
  }

  std::vector<std::vector<double>> distances(poses.size());
  for (const ScenePoint& point : model.points) {
    for (const int image : point.images) {
      if (image < 0 || image >= std::ssize(poses))
        fail(Error::Kind::invalid_input, "a point is seen by image {}, which is not in the model",
             image);
      const double distance = norm(from_model(point.position) - poses[view_of_image[image]].centre);
      if (std::isfinite(distance)) distances[view_of_image[image]].push_back(distance);
    }
  }
  std::vector<double> depths;
  for (std::size_t view = 0; view < poses.size(); ++view) {
    if (!distances[view].empty())
      depths.push_back(poses[view].depth = median(std::move(distances[view])));
  }
  if (!depths.empty()) depth = median(depths);
}

SegmentRays::SegmentRays(Engine& engine, const Views& views, std::span<const Segments> segments,
                         const LineOptions& options) {
  for (const ViewPose& pose : views.poses) {
    const Lens lens(pose.camera);
    const Array& ends = segments[pose.image].ends;
    const int count = static_cast<int>(round_up(ends.empty() ? 0 : ends.rows(), view_alignment));
    if (size_ + count > most_segments)
      fail(Error::Kind::invalid_input, "there are over {} segments in all", most_segments);
    const auto rounded = [](double value) {
      return std::ldexp(std::round(std::ldexp(value, 14)), -14);
    };
    view_of_group_.insert(view_of_group_.end(), count / view_alignment,
                          static_cast<int>(frames_.size()));
    frames_.push_back({{rounded(pose.centre.x), rounded(pose.centre.y), rounded(pose.centre.z)},
                       size_,
                       count,
                       static_cast<float>(lens.pixel()),
                       static_cast<float>(sigma_of(views, lens, options))});
    size_ += count;
  }
  const std::int64_t stride = round_up(size_, 2 * view_alignment) + view_alignment;
  const Array values = engine.allocate_host(DType::f32, {Rays::columns, stride});
  host_ = {values.pointer<float>(), stride, frames_.data(), view_of_group_.data()};

  records_ = engine.allocate_host(DType::u8, {size_, sizeof(SegmentRecord)});

  std::atomic<std::int64_t> usable = 0;
  engine.threads().parallel_for(std::ssize(frames_), [&](std::int64_t view, int) {
    const ViewPose& pose = views.poses[view];
    const Segments& given = segments[pose.image];
    const Lens lens(options.undistorted_segments ? undistorted(pose.camera) : pose.camera);
    int good = 0;
    for (int row = 0; row < frames_[view].count; ++row) {
      std::array<double, Rays::columns> numbers{};
      numbers.fill(NAN);
      const auto [x1, y1, x2, y2] =
          row < given.ends.rows() ? ends_of(given, row) : std::array<double, 4>{};
      const auto first = lens.unproject({x1, y1});
      const auto second = lens.unproject({x2, y2});
      if (first && second && norm(cross(*first, *second)) > 0.1 * lens.pixel()) {
        const Vec3 normal = unit(cross(*first, *second));
        const Vec3 a = pose.to_world(*first);
        const Vec3 b = pose.to_world(*second);
        const Vec3 n = pose.to_world(normal);
        numbers = {a.x, a.y, a.z, b.x, b.y,
                   b.z, n.x, n.y, n.z, lens.pixel_across((*first + *second) * 0.5, normal)};
        ++good;
      }
      const int segment = frames_[view].first + row;
      for (int column = 0; column < Rays::columns; ++column) {
        *host_.at(column, segment) = static_cast<float>(numbers[column]);
      }
      const std::array rays{host_.vec(Rays::first, segment), host_.vec(Rays::second, segment)};
      const float pixel = *host_.at(Rays::pixel, segment);
      static_cast<SegmentRecord*>(records_.data())[segment] = {rays, pixel,
                                                               norm(rays[1] - rays[0]) / pixel};
    }
    usable += good;
  });
  usable_ = usable;

  memory_ = {values, engine.on_device(values), upload(engine, frames_),
             upload(engine, view_of_group_)};
  device_ = {memory_[1].pointer<float>(), stride, static_cast<const ViewFrame*>(memory_[2].data()),
             static_cast<const std::int32_t*>(memory_[3].data())};
}

std::array<double, 4> ends_of(const Segments& segments, int row) {
  const ImageSamples numbers(segments.ends);
  const auto at = [&](int column) {
    return numbers.element(row * numbers.row_stride + column * numbers.column_stride);
  };
  return {at(0), at(1), at(2), at(3)};
}

}  // namespace calotype::lines
