#include "host/io/lines/pictures.hpp"

#include <numbers>

#include "host/common/quantiles.hpp"
#include "host/io/lines/segment_files.hpp"
#include "host/io/lines/vectors.hpp"
#include "host/io/picture.hpp"

namespace calotype::io {
namespace {

/// Takes COLMAP's pixels, whose centres are at halves.
void draw(Canvas& canvas, const Vector2& from, const Vector2& to, Colour colour) {
  canvas.line(from[0] - 0.5, from[1] - 0.5, to[0] - 0.5, to[1] - 0.5, colour);
}

/// Nothing outside the frame, or where a distortion polynomial folds a far point back into it.
std::optional<Vector2> pixel_in_frame(const Camera& camera, const Vector3& point) {
  const auto pixel = project(camera, point);
  const auto within = [](double place, double side) { return std::abs(place / side - 0.5) < 0.6; };
  if (!pixel || !within((*pixel)[0], camera.width) || !within((*pixel)[1], camera.height))
    return {};
  const auto ray = unproject(camera, *pixel);
  return ray && dot(*ray, unit(point)) > 0.9999 ? pixel : std::nullopt;
}

void draw_bent(Canvas& canvas, const Camera& camera, const Vector3& from, const Vector3& to,
               Colour colour) {
  constexpr int steps = 32;
  const Vector3 along = moved(to, from, -1);
  std::optional<Vector2> previous;
  for (int step = 0; step <= steps; ++step) {
    const auto pixel = pixel_in_frame(camera, moved(from, along, 1.0 * step / steps));
    // A long step crosses the seam of a panorama.
    if (pixel && previous && std::abs((*pixel)[0] - (*previous)[0]) < 0.5 * camera.width) {
      draw(canvas, *previous, *pixel, colour);
    }
    previous = pixel;
  }
}

/// People tilt cameras but hold them level, so down is square to every image's x axis. Where the
/// images agree on none, as in a survey flight, `guess` stays.
Vector3 down_of(const SfmModel& model, const Vector3& guess) {
  constexpr int rounds = 100;
  Vector3 down = guess;
  for (int round = 0; round < rounds; ++round) {
    Vector3 sideways{};
    for (const PosedImage& image : model.images) {
      const Vector3 x = row_of(image.rotation, 0);
      sideways = moved(sideways, x, dot(x, down));
    }
    down = moved(down, sideways, -1.0 / model.images.size());
  }
  return dot(down, guess) > 0.4 ? unit(down) : guess;
}

/// The best-seen image's pose, set upright, and then turned aside and tilted down.
PosedImage free_viewpoint(std::span<const Line3d> lines, const SfmModel& model) {
  constexpr double turn = 25 * std::numbers::pi / 180;
  constexpr double tilt = 15 * std::numbers::pi / 180;
  PosedImage view = model.images[best_seen_image(lines, model)];
  const Vector3 down = down_of(model, row_of(view.rotation, 1));
  const Vector3 side = unit(cross(down, row_of(view.rotation, 2)));
  const Vector3 right = moved(scaled(side, std::cos(turn)), cross(side, down), std::sin(turn));
  const Vector3 ahead = moved(scaled(cross(right, down), std::cos(tilt)), down, std::sin(tilt));
  for (std::size_t row = 0; const Vector3& axis : {right, cross(ahead, right), ahead}) {
    std::ranges::copy(axis, &view.rotation[3 * row++]);
  }
  return view;
}

}  // namespace

void write_segments_picture(OutputFile& file, const View& photograph, const Segments& segments) {
  Canvas canvas(photograph, photograph.columns(), photograph.rows());
  for (std::int64_t row = 0; row < segments.size(); ++row) {
    const auto [x1, y1, x2, y2] = ends_of(segments, row);
    draw(canvas, {x1, y1}, {x2, y2}, label_colour(row));
  }
  write_png(file, canvas.pixels());
}

int best_seen_image(std::span<const Line3d> lines, const SfmModel& model) {
  std::vector<int> supports(model.images.size());
  for (const Line3d& line : lines) {
    for (const Line3d::Support& support : line.supports) ++supports[support.image];
  }
  return static_cast<int>(std::ranges::max_element(supports) - supports.begin());
}

void write_lines_overlay(OutputFile& file, std::span<const Line3d> lines, const SfmModel& model,
                         int image, const View& photograph) {
  const PosedImage& pose = model.images[image];
  Camera camera = model.cameras[pose.camera];
  if (!photograph.empty()) camera = resized(camera, photograph.columns(), photograph.rows());
  Canvas canvas(photograph, camera.width, camera.height);
  for (std::int64_t index = 0; index < std::ssize(lines); ++index) {
    if (std::ranges::count(lines[index].supports, image, &Line3d::Support::image) == 0) continue;
    for (const auto& [from, to] : lines[index].pieces) {
      draw_bent(canvas, camera, in_camera(pose, from), in_camera(pose, to), label_colour(index));
    }
  }
  write_png(file, canvas.pixels());
}

void write_lines_view(OutputFile& file, std::span<const Line3d> lines, const SfmModel& model) {
  constexpr Vector2 size{1600, 1200};
  const PosedImage view = free_viewpoint(lines, model);
  Vector2 middle{};
  double units_per_pixel = 0;
  for (std::size_t axis = 0; axis < 2; ++axis) {
    std::vector<double> ends;
    for (const Line3d& line : lines) {
      for (const auto& [from, to] : line.pieces) {
        ends.insert(ends.end(), {in_camera(view, from)[axis], in_camera(view, to)[axis]});
      }
    }
    const auto [least, most] = trimmed_range(std::move(ends), 0.01);
    middle[axis] = (least + most) / 2;
    units_per_pixel = std::max(units_per_pixel, (most - least) / (0.8 * size[axis]));
  }
  // Parallel projection. Nothing for a point too far out for the canvas's fixed-point numbers.
  const auto pixel_of = [&](const Vector3& point) -> std::optional<Vector2> {
    const Vector3 seen = in_camera(view, point);
    const double x = (seen[0] - middle[0]) / units_per_pixel;
    const double y = (seen[1] - middle[1]) / units_per_pixel;
    if (std::hypot(x, y) < 2e4) return Vector2{x + size[0] / 2, y + size[1] / 2};
    return {};
  };

  Canvas canvas({}, size[0], size[1]);
  for (std::int64_t index = 0; index < std::ssize(lines); ++index) {
    for (const Line3d::Piece& piece : lines[index].pieces) {
      const auto from = pixel_of(piece.from);
      const auto to = pixel_of(piece.to);
      if (from && to) draw(canvas, *from, *to, label_colour(index));
    }
  }
  for (const PosedImage& image : model.images) {
    if (const auto at = pixel_of(image.centre)) canvas.dot((*at)[0], (*at)[1], 3, {255, 255, 255});
  }
  write_png(file, canvas.pixels());
}

}  // namespace calotype::io
