#include "host/dic/layout.hpp"

#include <algorithm>

#include "cuda/common/image_samples.hpp"
#include "host/dic/options.hpp"
#include "runtime/fail.hpp"

namespace calotype::dic {
namespace {

Layout grid_over(const Box& box, int step) {
  return {
      .grid = {box.x0, box.y0, step, (box.x1 - box.x0) / step + 1, (box.y1 - box.y0) / step + 1},
      .box = box};
}

Pixel nearest_pixel(double x, double y) {
  const auto nearest = [](double value) {
    return static_cast<int>(std::floor(std::clamp<double>(value, -1, max_image_side) + 0.5));
  };
  return {nearest(x), nearest(y)};
}

/// Round those within the image.
Box box_round(const std::vector<Pixel>& pixels, int width, int height) {
  Box box{width, height, -1, -1};
  for (const auto [x, y] : pixels) {
    if (x < 0 || y < 0 || x >= width || y >= height) continue;
    box = {std::min(box.x0, x), std::min(box.y0, y), std::max(box.x1, x), std::max(box.y1, y)};
  }
  return box;
}

Points listed_points(Engine& engine, const View& listed, int width, int height) {
  if (listed.rank() != 2 || listed.columns() != 2 || listed.empty() ||
      listed.rows() > most_pixels) {
    fail(Error::Kind::invalid_input,
         "the points must be n x 2, with n from 1 to {}, but their shape is ({})", most_pixels,
         listed.shape().text());
  }
  const Array copy = host_copy(engine, listed);
  const ImageSamples numbers(copy);
  std::vector<float> places(copy.size());
  std::vector<Pixel> centres(copy.rows());
  for (std::int64_t index = 0; index < copy.rows(); ++index) {
    const float x = places[2 * index] = static_cast<float>(numbers.element(2 * index));
    const float y = places[2 * index + 1] = static_cast<float>(numbers.element(2 * index + 1));
    if (!is_number(x) || !is_number(y)) {
      fail(Error::Kind::invalid_input, "point {} is at ({}, {}), which is no place", index, x, y);
    }
    centres[index] = nearest_pixel(x, y);
  }
  const Box box = box_round(centres, width, height);
  if (box.x1 < 0) {
    fail(Error::Kind::invalid_input,
         "the region is empty: no point lies within the {} x {} reference", width, height);
  }
  return {{.centres = upload(engine, centres), .box = box}, upload(engine, places)};
}

}  // namespace

Points points_of(Engine& engine, const DicOptions& options, const View& listed, int width,
                 int height) {
  if (options.subset > std::min(width, height)) {
    fail(Error::Kind::invalid_input,
         "the region is empty: a subset of {} pixels does not fit the {} x {} reference",
         options.subset, width, height);
  }
  const std::vector<int> roi = roi_of(options);
  if (listed.rank() > 0) {
    if (!roi.empty()) fail(Error::Kind::invalid_option, "give roi or a list of points, not both");
    return listed_points(engine, listed, width, height);
  }
  if (!roi.empty()) {
    if (roi[2] >= width || roi[3] >= height) {
      fail(Error::Kind::invalid_input, "roi {} leaves the reference, whose last pixel is {},{}",
           options.roi, width - 1, height - 1);
    }
    return {grid_over({roi[0], roi[1], roi[2], roi[3]}, options.step)};
  }
  // A little way in, so that a small motion does not take the outer subsets out of the frame.
  const auto first = [&](int size) {
    return options.subset / 2 + std::min(4, (size - options.subset) / 2);
  };
  const auto last = [&](int size) { return size - first(size) - options.subset % 2; };
  return {grid_over({first(width), first(height), last(width), last(height)}, options.step)};
}

Layout moved_layout(Engine& engine, const DicField& field, bool dense, int width, int height) {
  const auto points = field.points.span<const DicPoint>();
  std::vector<Pixel> centres(points.size(), {-1, -1});
  for (std::size_t index = 0; index < points.size(); ++index) {
    const DicPoint& point = points[index];
    if (is_number(point.u)) centres[index] = nearest_pixel(point.x + point.u, point.y + point.v);
  }
  Box box = box_round(centres, width, height);
  if (box.x1 < 0) box = {0, 0, 0, 0};
  if (!dense) return {.centres = upload(engine, centres), .box = box};
  const int step = field.grid->step;
  return grid_over({box.x0, box.y0, std::min(box.x1 + step - 1, width - 1),
                    std::min(box.y1 + step - 1, height - 1)},
                   step);
}

Array moved_mask(Engine& engine, const View& mask, const DicField& field, int reach) {
  // Each cell of the frame gets the nearest point, whose map then takes its pixels back.
  constexpr int cell = 4;
  const int columns = static_cast<int>(mask.columns()) / cell + 1;
  const int rows = static_cast<int>(mask.rows()) / cell + 1;
  const auto points = field.points.span<DicPoint>();
  std::vector<int> owners(std::int64_t{columns} * rows, -1);
  std::vector<Pixel> front;
  const auto claim = [&](int i, int j, int owner, std::vector<Pixel>& claimed) {
    if (i < 0 || j < 0 || i >= columns || j >= rows || owners[j * columns + i] >= 0) return;
    owners[j * columns + i] = owner;
    claimed.push_back({i, j});
  };
  for (int index = 0; index < std::ssize(points); ++index) {
    const DicPoint& point = points[index];
    if (!is_number(point.u)) continue;
    const Pixel place = nearest_pixel(point.x + point.u, point.y + point.v);
    claim(place.x / cell, place.y / cell, index, front);
  }
  for (int distance = 0; distance < reach; distance += cell) {
    for (const auto [i, j] : std::exchange(front, {})) {
      for (int k = 0; k < 9; ++k)
        claim(i + k % 3 - 1, j + k / 3 - 1, owners[j * columns + i], front);
    }
  }

  const Array moved = engine.allocate_host(DType::u8, {mask.rows(), mask.columns()});
  const ImageSamples levels(mask);
  const FieldArrays arrays{points.data(), nullptr, nullptr};
  engine.threads().parallel_for(mask.rows(), [&](std::int64_t y, int) {
    std::uint8_t* row = &moved.at<std::uint8_t>(y);
    for (int x = 0; x < mask.columns(); ++x) {
      const int owner = owners[y / cell * columns + x / cell];
      row[x] = 0;
      if (owner < 0) continue;
      const Affine back = arrays.load<1>(owner).inverse();
      const float dx = x - points[owner].x;
      const float dy = y - points[owner].y;
      const Pixel from = nearest_pixel(x + back.at(0, dx, dy), y + back.at(1, dx, dy));
      row[x] = static_cast<std::uint8_t>(from.x >= 0 && from.y >= 0 && from.x < mask.columns() &&
                                         from.y < mask.rows() && levels.level(from.y, from.x) > 0);
    }
  });
  return moved;
}

}  // namespace calotype::dic
