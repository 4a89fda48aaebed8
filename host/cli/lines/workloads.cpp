#include "host/cli/lines/workloads.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "host/cli/common/benchmark.hpp"
#include "host/io/image.hpp"
#include "host/io/input_file.hpp"
#include "host/io/lines/read_model.hpp"
#include "host/scenes/random.hpp"

namespace calotype::cli {
namespace {

std::optional<std::filesystem::path> south_folder() { return find_test_data("lines/south"); }

/// For each view, as little-endian u16: its id, n, and n x 4 coordinates, each 16 (pixel + 16).
std::vector<Segments> read_packed_segments(const std::filesystem::path& path,
                                           const SfmModel& model) {
  const io::InputFile file(path);
  const auto read = [&](std::int64_t count) {
    Array words(DType::u16, {count});
    file.read_elements(words, std::endian::little);
    return words;
  };
  std::vector<Segments> segments(model.images.size());
  while (file.remaining() > 0) {
    const Array header = read(2);
    const std::uint32_t id = header.at<std::uint16_t>(0);
    const auto image = std::ranges::find(model.images, id, &PosedImage::id);
    if (image == model.images.end()) file.refuse("the model has no image {}", id);
    const Array ends(DType::f32, {header.at<std::uint16_t>(1), 4});
    const Array words = read(ends.size());
    std::ranges::transform(words.span<std::uint16_t>(), ends.pointer<float>(),
                           [](float word) { return word / 16 - 16; });
    segments[image - model.images.begin()].ends = ends;
  }
  return segments;
}

/// The true segments, and random ones up to the real set's number.
PosedSegments cluttered_block() {
  constexpr std::int64_t per_view = 2913;
  const scenes::BlockScene scene({.views = south_views, .scale = 2.4});
  scenes::Random random(1);
  std::vector<Segments> segments(south_views);
  for (int view = 0; view < south_views; ++view) {
    const Segments truth = scene.true_segments(view);
    const Array ends(DType::f32, {per_view, 4});
    std::ranges::transform(truth.ends.span<double>(), ends.pointer<float>(),
                           [&](double value) { return value + 0.2 * random.normal(); });
    for (std::int64_t row = truth.ends.rows(); row < per_view; ++row) {
      const double x = random.uniform(100, truth.width - 100);
      const double y = random.uniform(100, truth.height - 100);
      const double length = random.uniform(20, 100);
      const double angle = random.uniform(0, 2 * std::numbers::pi);
      std::ranges::copy(
          std::array{x, y, x + length * std::cos(angle), y + length * std::sin(angle)},
          &ends.at<float>(row));
    }
    segments[view].ends = ends;
  }
  return {scene.model(), segments};
}

Outcome summary(Report report, double count, double length) {
  const Array totals(DType::f64, {2});
  totals.at<double>(0) = count;
  totals.at<double>(1) = length;
  return {std::move(report), {totals}};
}

Outcome summary(const Lines& result) {
  return summary(result.report, result.lines.size(), entry_of(result.report.figures, "length"));
}

Outcome summary(const std::vector<Segments>& found) {
  std::int64_t count = 0;
  double length = 0;
  for (const Segments& segments : found) {
    if (segments.ends.empty()) continue;
    const std::span<const float> ends = segments.ends.span<const float>();
    count += segments.ends.rows();
    for (std::size_t i = 0; i < ends.size(); i += 4) {
      const float x = ends[i + 2] - ends[i];
      const float y = ends[i + 3] - ends[i + 1];
      length += std::sqrt(x * x + y * y);
    }
  }
  return summary({{{"segments", count}}, {}}, count, length);
}

}  // namespace

bool has_south_building() { return south_folder().has_value(); }

PosedPhotographs south_images() {
  const auto folder = south_folder();
  if (!folder) {
    return in_memory(photographs_of(scenes::BlockScene({.views = south_views, .scale = 0.8})));
  }
  const SfmModel model = io::read_model(*folder / "colmap_txt");
  return {model, [folder, images = model.images](int index) {
            return io::read_image(*folder / "images" / images[index].name);
          }};
}

PosedSegments south_segments() {
  constexpr int enlargement = 3;
  const auto folder = south_folder();
  if (!folder) return cluttered_block();
  SfmModel model = south_images().model;
  for (Camera& camera : model.cameras) {
    camera = resized(undistorted(camera), enlargement * camera.width, enlargement * camera.height);
  }
  for (ScenePoint& point : model.points) point.error *= enlargement;
  return {model, read_packed_segments(*folder / "segments/full.u16", model)};
}

PosedPhotographs photographs_of(const scenes::BlockScene& scene) {
  return {scene.model(), [scene](int index) { return scene.render(index); }};
}

PosedPhotographs in_memory(const PosedPhotographs& photographs) {
  std::vector<Array> images(photographs.model.images.size());
  for (int index = 0; index < std::ssize(images); ++index) images[index] = photographs.load(index);
  return {photographs.model, [images](int index) { return images[index]; }};
}

SfmModel first_views(SfmModel model, int count) {
  model.images.resize(count);
  for (ScenePoint& point : model.points) {
    std::erase_if(point.images, [count](int image) { return image >= count; });
  }
  std::erase_if(model.points, [](const ScenePoint& point) { return point.images.empty(); });
  return model;
}

PosedSegments far_copies(const PosedSegments& scene, int copies) {
  double spacing = 0;
  for (const PosedImage& image : scene.model.images) {
    spacing =
        std::max(spacing, 10 * scenes::length_of({image.centre, scene.model.images[0].centre}));
  }
  const auto columns = static_cast<int>(std::ceil(std::sqrt(copies)));
  PosedSegments all{{scene.model.cameras, {}, {}}, {}};
  all.model.images.reserve(copies * scene.model.images.size());
  all.model.points.reserve(copies * scene.model.points.size());
  for (int copy = 0; copy < copies; ++copy) {
    const auto [row, column] = std::div(copy, columns);
    const Vector2 shift{spacing * column, spacing * row};
    const auto moved = [&](const Vector3& place) {
      return Vector3{place[0] + shift[0], place[1] + shift[1], place[2]};
    };
    for (ScenePoint point : scene.model.points) {
      point.position = moved(point.position);
      for (int& image : point.images) image += std::ssize(all.model.images);
      all.model.points.push_back(std::move(point));
    }
    for (PosedImage image : scene.model.images) {
      image.id = all.model.images.size() + 1;
      image.centre = moved(image.centre);
      all.model.images.push_back(std::move(image));
    }
    all.segments.insert(all.segments.end(), scene.segments.begin(), scene.segments.end());
  }
  return all;
}

std::vector<Segments> detect_segments(SegmentDetector& detector,
                                      const PosedPhotographs& photographs) {
  const SfmModel& model = photographs.model;
  return detector.run(std::ssize(model.images), [&](std::int64_t index) {
    return SegmentDetector::Photograph{photographs.load(index),
                                       &model.cameras[model.images[index].camera]};
  });
}

Lines lines_from(const Context& context, const PosedPhotographs& photographs) {
  SegmentDetector detector(context);
  return LineReconstructor(context).run(photographs.model, detect_segments(detector, photographs));
}

Compute segment_detection(const Context& context, const PosedPhotographs& photographs,
                          const SegmentOptions& options) {
  const auto detector = std::make_shared<SegmentDetector>(context, options);
  return [=](const Progress&) { return summary(detect_segments(*detector, photographs)); };
}

Compute line_reconstruction(const Context& context, const PosedSegments& scene,
                            const LineOptions& options) {
  const auto reconstructor = std::make_shared<LineReconstructor>(context, options);
  return [=](const Progress&) { return summary(reconstructor->run(scene.model, scene.segments)); };
}

Compute detection_and_reconstruction(const Context& context, const PosedPhotographs& photographs) {
  const auto detector = std::make_shared<SegmentDetector>(context);
  const auto reconstructor = std::make_shared<LineReconstructor>(context);
  return [=](const Progress&) {
    return summary(reconstructor->run(photographs.model, detect_segments(*detector, photographs)));
  };
}

double entry_of(const std::vector<Report::Entry<double>>& entries, std::string_view name) {
  const auto found = std::ranges::find(entries, name, &Report::Entry<double>::name);
  return found == entries.end() ? std::numeric_limits<double>::quiet_NaN() : found->value;
}

}  // namespace calotype::cli
