#include "host/io/dic/track_pictures.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "host/io/picture.hpp"

namespace calotype::io {
namespace {

/// The points that lack one of their four neighbours.
std::vector<std::int64_t> rim_of(const View& points) {
  using Pixel = std::pair<std::int64_t, std::int64_t>;
  std::vector<Pixel> pixels(points.rows());
  for (std::int64_t row = 0; row < points.rows(); ++row) {
    pixels[row] = {std::llround(points.at<double>(row, 1)),
                   std::llround(points.at<double>(row, 0))};
  }
  std::vector<Pixel> sorted = pixels;
  std::ranges::sort(sorted);
  const auto has = [&](std::int64_t y, std::int64_t x) {
    return std::ranges::binary_search(sorted, Pixel{y, x});
  };
  std::vector<std::int64_t> rim;
  for (std::int64_t row = 0; row < points.rows(); ++row) {
    const auto [y, x] = pixels[row];
    if (!has(y, x - 1) || !has(y, x + 1) || !has(y - 1, x) || !has(y + 1, x)) rim.push_back(row);
  }
  return rim;
}

std::vector<Point2> pick(const View& points, const std::vector<std::int64_t>& rows) {
  std::vector<Point2> places;
  places.reserve(rows.size());
  for (const std::int64_t row : rows) {
    if (row >= points.rows() || std::isnan(points.at<double>(row, 0))) continue;
    places.push_back({points.at<double>(row, 0), points.at<double>(row, 1)});
  }
  return places;
}

}  // namespace

void TrackPictures::add(std::int64_t number, const TrackedFrame& frame, const Tracker& tracker) {
  outlines_.reserve(frame.sectors.size());
  for (auto sector = static_cast<int>(outlines_.size()); sector < std::ssize(frame.sectors);
       ++sector) {
    const Array points = tracker.points(sector).undeformed;
    const std::vector<std::int64_t> rim = rim_of(points);
    outlines_.push_back({frame.sectors[sector].undeformed.centre, rim, pick(points, rim)});
  }

  Point2 sum;
  double pixels = 0;
  for (std::size_t index = 0; index < outlines_.size(); ++index) {
    const SectorMotion& sector = frame.sectors[index];
    if (sector.status != TrackStatus::ok) continue;
    sum.x += sector.pixels * (sector.deformed.centre.x - outlines_[index].centre.x);
    sum.y += sector.pixels * (sector.deformed.centre.y - outlines_[index].centre.y);
    pixels += sector.pixels;
  }
  const auto record = [&](Curve& curve, double value) {
    curve.values.resize(number + 1, NAN);
    if (pixels > 0) curve.values.back() = value;
  };
  record(shifts_[0], sum.x / pixels);
  record(shifts_[1], sum.y / pixels);
  record(angles_, frame.deformed.angle * 180 / std::numbers::pi);
}

void TrackPictures::finish(const Tracker& tracker) {
  for (int sector = 0; Outline& outline : outlines_) {
    outline.after = pick(tracker.points(sector++).deformed, outline.rows);
  }
}

void TrackPictures::write_outlines(OutputFile& file, const View& image) const {
  Canvas canvas(image, image.columns(), image.rows());
  const auto draw = [&](const std::vector<Point2>& places, double radius, Colour colour) {
    for (const Point2 at : places) canvas.dot(at.x, at.y, radius * canvas.zoom(), colour);
  };
  for (const Outline& outline : outlines_) draw(outline.before, 0.4, {200, 200, 200});
  for (int sector = 0; const Outline& outline : outlines_) {
    draw(outline.after, 0.6, label_colour(sector++));
  }
  write_png(file, canvas.pixels());
}

void TrackPictures::write_shifts(OutputFile& file) const {
  write_curves(file, "shift (px)", shifts_);
}

void TrackPictures::write_angles(OutputFile& file) const {
  write_curves(file, "angle (degrees)", {&angles_, 1});
}

}  // namespace calotype::io
