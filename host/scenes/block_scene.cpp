#include "host/scenes/block_scene.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <string>

#include "host/scenes/random.hpp"

namespace calotype::scenes {
namespace {

constexpr int rays = 4;  // Along each side of a pixel.
/// Every albedo times every shade is a whole number of these, and a pixel's sum fits 16 bits.
constexpr double levels = 4000;

struct Box {
  Vector3 low, high;
  double albedo;

  /// Bit k of the index chooses the high end of axis k.
  Vector3 corner(int index) const {
    return {(index & 1 ? high : low)[0], (index & 2 ? high : low)[1], (index & 4 ? high : low)[2]};
  }
};

/// A window and its sill, on the wall where axis `across` has the value `wall`.
void add_window(std::vector<Box>& boxes, int across, double wall, double along, double z) {
  const auto add = [&](double half_width, double bottom, double top, double depth, double albedo) {
    const double front = wall + std::copysign(depth, wall);
    Box box{{along - half_width, along - half_width, bottom},
            {along + half_width, along + half_width, top},
            albedo};
    box.low[across] = std::min(wall, front);
    box.high[across] = std::max(wall, front);
    boxes.push_back(box);
  };
  add(0.5, z - 0.8, z + 0.8, 0.15, 0.25);
  add(0.65, z - 1.1, z - 0.95, 0.3, 0.95);
}

const std::vector<Box>& all_boxes() {
  static const std::vector<Box> all = [] {
    std::vector<Box> boxes{{{-6, -4, 0}, {6, 4, 9}, 0.7}, {{-6.4, -4.4, 9}, {6.4, 4.4, 9.4}, 0.4}};
    for (const double z : {1.8, 4.5, 7.2}) {
      for (const int side : {-1, 1}) {
        for (int x = -4; x <= 4; x += 2) add_window(boxes, 1, 4 * side, x, z);
        for (int y = -2; y <= 2; y += 2) add_window(boxes, 0, 6 * side, y, z);
      }
    }
    return boxes;
  }();
  return all;
}

PosedImage posed_image(int view, int views) {
  const double turn = 2 * std::numbers::pi * (view + 0.5) / views;
  const double height = 2 + 5 * (view % 3);
  const double pitch = std::atan2(4.5 - height, 20);
  const double x = std::cos(turn);
  const double y = std::sin(turn);
  const double level = std::cos(pitch);
  const double up = std::sin(pitch);
  return {.id = static_cast<std::uint32_t>(view + 1),
          .name = std::to_string(view / 10) + std::to_string(view % 10) + ".png",
          .rotation = {-y, x, 0, -x * up, -y * up, -level, -x * level, -y * level, up},
          .centre = {20 * x, 20 * y, height}};
}

/// The painter's order. Some plane always parts the boxes, and its far side hides nothing near.
void order_far_to_near(std::span<Box> boxes, const Vector3& eye) {
  if (boxes.size() < 2) return;
  for (int axis = 0; axis < 3; ++axis) {
    std::ranges::sort(boxes, {}, [axis](const Box& box) { return box.low[axis]; });
    double plane = boxes[0].high[axis];
    for (std::size_t below = 1; below < boxes.size(); ++below) {
      if (boxes[below].low[axis] < plane) {
        plane = std::max(plane, boxes[below].high[axis]);
        continue;
      }
      order_far_to_near(boxes.first(below), eye);
      order_far_to_near(boxes.subspan(below), eye);
      if (eye[axis] < plane) std::ranges::rotate(boxes, boxes.begin() + below);
      return;
    }
  }
}

/// A convex quadrilateral, in units where the rays are at whole numbers.
struct Face {
  std::array<Vector2, 4> corners;
  double top, bottom;
  std::uint16_t level;

  void paint(double y, std::span<std::uint16_t> line) const {
    if (y < top || y >= bottom) return;
    double left = std::numeric_limits<double>::infinity();
    double right = -left;
    for (int side = 0; side < 4; ++side) {
      // The same order in both faces of an edge leaves no crack between them.
      const auto [a, b] = std::minmax(corners[side], corners[(side + 1) % 4]);
      if ((a[1] <= y) == (b[1] <= y)) continue;
      const double x = a[0] + (b[0] - a[0]) * (y - a[1]) / (b[1] - a[1]);
      left = std::min(left, x);
      right = std::max(right, x);
    }
    const auto ray = [&](double x) {
      return line.begin() + std::clamp<std::ptrdiff_t>(std::ceil(x), 0, std::ssize(line));
    };
    std::fill(ray(left), ray(right), level);
  }
};

template <class Project>
std::vector<Face> faces_far_to_near(const Vector3& eye, const Project& pixel_of) {
  constexpr double shades[3][2]{{0.6, 0.9}, {1, 0.75}, {0.35, 0.5}};
  std::vector<Box> boxes = all_boxes();
  order_far_to_near(boxes, eye);
  std::vector<Face> faces;
  for (const Box& box : boxes) {
    for (int axis = 0; axis < 3; ++axis) {
      const int side = eye[axis] > box.high[axis];
      if (side == 0 && eye[axis] >= box.low[axis]) continue;
      const auto corner = [&](int u, int v) {
        const int index = side << axis | u << (axis + 1) % 3 | v << (axis + 2) % 3;
        const Vector2 pixel = pixel_of(box.corner(index));
        return Vector2{rays * pixel[0] - 0.5, rays * pixel[1] - 0.5};
      };
      const std::array at{corner(0, 0), corner(1, 0), corner(1, 1), corner(0, 1)};
      const auto [top, bottom] = std::minmax({at[0][1], at[1][1], at[2][1], at[3][1]});
      const auto level = std::lround(levels * box.albedo * shades[axis][side]);
      faces.push_back({at, top, bottom, static_cast<std::uint16_t>(level)});
    }
  }
  return faces;
}

/// Drawing from a table takes a tenth of the time of Box and Muller's transform.
void draw_normals(std::mt19937_64& engine, std::span<float> normals) {
  static const std::vector<float> table = [] {
    std::vector<float> draws(1 << 16);
    std::ranges::generate(draws, [random = Random(1)]() mutable { return random.normal(); });
    return draws;
  }();
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < normals.size(); ++i, bits >>= 16) {
    if (i % 4 == 0) bits = engine();
    normals[i] = table[bits & 0xFFFF];
  }
}

bool is_hidden(const Vector3& point, const Vector3& eye) {
  constexpr double shrink = 1e-3;
  Vector3 slowness{};
  for (int axis = 0; axis < 3; ++axis) slowness[axis] = 1 / (eye[axis] - point[axis]);
  return std::ranges::any_of(all_boxes(), [&](const Box& box) {
    double enter = 0;
    double leave = 1;
    for (int axis = 0; axis < 3 && enter < leave; ++axis) {
      const double a = (box.low[axis] + shrink - point[axis]) * slowness[axis];
      const double b = (box.high[axis] - shrink - point[axis]) * slowness[axis];
      enter = std::max(enter, std::min(a, b));
      leave = std::min(leave, std::max(a, b));
    }
    return enter < leave;
  });
}

/// Where each stretch of 0..1 on which `is_seen` holds begins and ends, in turn.
template <class Test>
std::vector<double> stretch_ends(int steps, const Test& is_seen) {
  std::vector<double> ends;
  bool seen = is_seen(0.0);
  if (seen) ends.push_back(0);
  for (int step = 1; step <= steps; ++step) {
    double before = (step - 1.0) / steps;
    double after = static_cast<double>(step) / steps;
    if (is_seen(after) == seen) continue;
    for (int round = 0; round < 16; ++round) {
      const double middle = (before + after) / 2;
      (is_seen(middle) == seen ? before : after) = middle;
    }
    ends.push_back(seen ? before : after);
    seen = !seen;
  }
  if (seen) ends.push_back(1);
  return ends;
}

}  // namespace

BlockScene::BlockScene(const BlockStyle& style) : style_(style) {
  const std::int64_t width = std::llround(1280 * style.scale);
  const std::int64_t height = std::llround(960 * style.scale);
  const double focal = 1200 * style.scale;
  model_.cameras = {
      {Camera::Model::pinhole, width, height, {focal, focal, width / 2.0, height / 2.0}}};
  model_.images.reserve(style.views);
  for (int view = 0; view < style.views; ++view) {
    model_.images.push_back(posed_image(view, style.views));
  }
  for (const Box& box : all_boxes()) {
    for (int corner = 0; corner < 8; ++corner) {
      ScenePoint point{box.corner(corner)};
      for (int view = 0; view < style.views; ++view) {
        if (sees(view, point.position)) point.images.push_back(view);
      }
      if (!point.images.empty()) model_.points.push_back(std::move(point));
    }
  }
}

std::vector<Line3d::Piece> BlockScene::edges() {
  std::vector<Line3d::Piece> all;
  for (const Box& box : all_boxes()) {
    for (int corner = 0; corner < 8; ++corner) {
      for (const int bit : {1, 2, 4}) {
        if ((corner & bit) == 0) all.push_back({box.corner(corner), box.corner(corner | bit)});
      }
    }
  }
  return all;
}

Vector2 BlockScene::pixel_of(int view, const Vector3& point) const {
  const PosedImage& image = model_.images.at(view);
  Vector3 local{};
  for (int i = 0; i < 9; ++i) {
    local[i / 3] += image.rotation[i] * (point[i % 3] - image.centre[i % 3]);
  }
  const std::vector<double>& k = model_.cameras[0].parameters;
  return {k[0] * local[0] / local[2] + k[2], k[1] * local[1] / local[2] + k[3]};
}

bool BlockScene::sees(int view, const Vector3& point) const {
  const auto [x, y] = pixel_of(view, point);
  const Camera& camera = model_.cameras[0];
  return x >= 0 && y >= 0 && x <= camera.width && y <= camera.height &&
         !is_hidden(point, model_.images[view].centre);
}

Array BlockScene::render(int view) const {
  constexpr auto background = static_cast<std::uint16_t>(levels * 85 / 100);
  constexpr float grey_per_level = 255 / (levels * rays * rays);
  const std::vector<Face> faces = faces_far_to_near(
      model_.images.at(view).centre, [&](const Vector3& point) { return pixel_of(view, point); });
  const std::int64_t width = model_.cameras[0].width;
  Array image(DType::u8, {model_.cameras[0].height, width});
  std::vector<std::uint16_t> line(rays * width);
  std::vector<std::uint16_t> sums(rays * width);
  std::vector<float> normals(width);
  std::mt19937_64 engine(style_.seed * 1000003 + view);
  const auto noise = static_cast<float>(style_.noise);
  for (std::int64_t row = 0; row < image.rows(); ++row) {
    std::ranges::fill(sums, 0);
    for (int ray = 0; ray < rays; ++ray) {
      std::ranges::fill(line, background);
      for (const Face& face : faces) face.paint(rays * row + ray, line);
      std::ranges::transform(sums, line, sums.begin(), std::plus());
    }
    draw_normals(engine, normals);
    std::uint8_t* pixels = &image.at<std::uint8_t>(row);
    for (std::int64_t x = 0; x < width; ++x) {
      int sum = 0;
      for (int ray = 0; ray < rays; ++ray) sum += sums[rays * x + ray];
      const float grey = sum * grey_per_level + noise * normals[x];
      pixels[x] = std::clamp(static_cast<int>(2 * grey + 1) / 2, 0, 255);
    }
  }
  return image;
}

Segments BlockScene::true_segments(int view) const {
  std::vector<double> rows;
  for (const Line3d::Piece& edge : edges()) {
    const std::vector<double> ends =
        stretch_ends(static_cast<int>(std::ceil(length_of(edge) / 0.05)),
                     [&](double part) { return sees(view, point_along(edge, part)); });
    for (std::size_t i = 0; i < ends.size(); i += 2) {
      const auto [x1, y1] = pixel_of(view, point_along(edge, ends[i]));
      const auto [x2, y2] = pixel_of(view, point_along(edge, ends[i + 1]));
      if (std::hypot(x2 - x1, y2 - y1) >= 1) rows.insert(rows.end(), {x1, y1, x2, y2});
    }
  }
  const Array ends(DType::f64, {std::ssize(rows) / 4, 4});
  std::ranges::copy(rows, ends.pointer<double>());
  return {ends, model_.cameras[0].width, model_.cameras[0].height};
}

double length_of(const Line3d::Piece& piece) {
  const auto& [from, to] = piece;
  return std::hypot(to[0] - from[0], to[1] - from[1], to[2] - from[2]);
}

Vector3 point_along(const Line3d::Piece& piece, double part) {
  Vector3 point = piece.from;
  for (int axis = 0; axis < 3; ++axis) point[axis] += part * (piece.to[axis] - piece.from[axis]);
  return point;
}

}  // namespace calotype::scenes
