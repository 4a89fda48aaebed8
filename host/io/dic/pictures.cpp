#include "host/io/dic/pictures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/common/quantiles.hpp"
#include "host/io/picture.hpp"

namespace calotype::io {
namespace {

constexpr Colour white{255, 255, 255};
constexpr Colour grid_colour{70, 70, 70};
constexpr double text_height = 16;
/// A canvas of more than 800 pixels is not enlarged, so positions below are the picture's own.
constexpr std::int64_t least_sheet_width = 820;

struct Range {
  double least = 0;
  double most = 0;

  double level(double value) const { return most > least ? (value - least) / (most - least) : 0.5; }
  std::string label(double level) const {
    const double value = std::lerp(least, most, level);
    if (most - least < 1e-6) return fmt::format("{:.4g}", value);
    return fmt::format("{:.{}f}", value,
                       std::max(0, 2 - static_cast<int>(std::floor(std::log10(most - least)))));
  }
};

/// Of the finite values, without the share `tail` at each end.
Range range_of(std::vector<float> values, double tail) {
  std::erase_if(values, [](float value) { return !std::isfinite(value); });
  if (values.empty()) return {};
  const auto [least, most] = trimmed_range(std::move(values), tail);
  return {least, most};
}

void put(const View& pixels, std::int64_t x, std::int64_t y, Colour colour) {
  auto* const red = &pixels.at<std::uint8_t>(y, x);
  red[0] = colour.red;
  red[pixels.strides()[2]] = colour.green;
  red[2 * pixels.strides()[2]] = colour.blue;
}

/// Panels of one image: in a row if it is tall, and in a column if it is wide.
class MapSheet {
 public:
  MapSheet(const View& image, std::int64_t width, std::int64_t height, std::int64_t panels)
      : ground_(image, width, height),
        stacked_(width > 1.5 * height),
        scale_((stacked_ ? 1100.0 : 720.0) / std::max(width, height)),
        width_(std::ceil(width * scale_)),
        height_(std::ceil(height * scale_)),
        across_(std::max<std::int64_t>(width_, 120) + legend_width),
        down_(std::max(height_, least_bar_height) + title_height + margin),
        canvas_({}, std::max(margin + across_ * (stacked_ ? 1 : panels), least_sheet_width),
                down_ * (stacked_ ? panels : 1)) {}

  void draw(int panel, std::span<const Point2> places, double side, const ScalarMap& map) {
    const std::int64_t left = margin + (stacked_ ? 0 : panel * across_);
    const std::int64_t top = title_height + (stacked_ ? panel * down_ : 0);
    // A few wild points must not take up the whole colour bar.
    const Range range = range_of(map.values, 0.002);
    canvas_.text(left, top - 12, text_height, map.title, white);
    paint(canvas_.pixels().slice(0, top, top + height_).slice(1, left, left + width_),
          spread(places, side, map.values), range);
    draw_bar(left + width_ + margin, top, range);
  }

  void write(OutputFile& file) const { write_png(file, canvas_.pixels()); }

 private:
  static constexpr std::int64_t margin = 14;
  static constexpr std::int64_t title_height = 40;
  static constexpr std::int64_t legend_width = 150;
  static constexpr std::int64_t least_bar_height = 150;

  /// A value for each pixel of a panel.
  std::vector<float> spread(std::span<const Point2> places, double side,
                            std::span<const float> values) const {
    const double reach = std::max(side * scale_, 1.0) / 2;
    const auto edge = [&](double centre, double offset, double limit) {
      return std::lround(std::clamp((centre + 0.5) * scale_ + offset, 0.0, limit));
    };
    std::vector<float> panel(width_ * height_, NAN);
    for (std::size_t index = 0; index < places.size(); ++index) {
      if (!std::isfinite(values[index])) continue;
      const auto [x, y] = places[index];
      // The slack closes the cracks that rounding would leave between squares.
      const double far = reach + 1e-6;
      for (auto row = edge(y, -reach, height_); row < edge(y, far, height_); ++row) {
        const auto line = panel.begin() + row * width_;
        std::fill(line + edge(x, -reach, width_), line + edge(x, far, width_), values[index]);
      }
    }
    return panel;
  }

  void paint(const View& panel, std::span<const float> values, const Range& range) const {
    const View& ground = ground_.pixels();
    for (std::int64_t y = 0; y < height_; ++y) {
      for (std::int64_t x = 0; x < width_; ++x) {
        const std::uint8_t shade =
            ground.at<std::uint8_t>(y * ground.rows() / height_, x * ground.columns() / width_);
        const float value = values[y * width_ + x];
        put(panel, x, y,
            std::isnan(value) ? Colour{shade, shade, shade} : heat_colour(range.level(value)));
      }
    }
  }

  void draw_bar(std::int64_t left, std::int64_t top, const Range& range) {
    constexpr int bar_width = 18;
    const std::int64_t length = std::max(height_, least_bar_height);
    for (std::int64_t y = 0; y < length; ++y) {
      const Colour colour = heat_colour(1 - y / (length - 1.0));
      for (int x = 0; x < bar_width; ++x) put(canvas_.pixels(), left + x, top + y, colour);
    }
    for (const double level : {0.0, 0.25, 0.5, 0.75, 1.0}) {
      const double y = top + (1 - level) * (length - 1);
      canvas_.line(left + bar_width, y, left + bar_width + 4, y, white);
      canvas_.text(left + bar_width + 8, y + 6, 13, range.label(level), white);
    }
  }

  Canvas ground_;
  bool stacked_;
  double scale_;
  std::int64_t width_;
  std::int64_t height_;
  std::int64_t across_;
  std::int64_t down_;
  Canvas canvas_;
};

template <class Point>
std::vector<Point2> places_of(std::span<const Point> points) {
  std::vector<Point2> places(points.size());
  std::ranges::transform(points, places.begin(),
                         [](const Point& point) { return Point2{point.x, point.y}; });
  return places;
}

template <class Point>
ScalarMap map_of(std::string title, std::span<const Point> points, float Point::* member,
                 double factor) {
  ScalarMap map{std::move(title), std::vector<float>(points.size())};
  std::ranges::transform(points, map.values.begin(),
                         [&](const Point& point) { return factor * point.*member; });
  return map;
}

}  // namespace

void write_maps(OutputFile& file, const View& image, std::span<const Point2> places, double side,
                std::span<const ScalarMap> maps) {
  std::int64_t width = image.empty() ? 1 : image.columns();
  std::int64_t height = image.empty() ? 1 : image.rows();
  if (image.empty()) {
    for (const auto [x, y] : places) {
      width = std::clamp<std::int64_t>(x + side, width, max_image_side);
      height = std::clamp<std::int64_t>(y + side, height, max_image_side);
    }
  }
  MapSheet sheet(image, width, height, std::ssize(maps));
  for (int panel = 0; const ScalarMap& map : maps) sheet.draw(panel++, places, side, map);
  sheet.write(file);
}

void write_displacement_picture(OutputFile& file, const DicField& field, const View& reference,
                                std::optional<double> mm_per_pixel) {
  const auto points = field.points.span<const DicPoint>();
  const std::string unit = mm_per_pixel ? " (mm)" : " (px)";
  const ScalarMap maps[] = {map_of("u" + unit, points, &DicPoint::u, mm_per_pixel.value_or(1)),
                            map_of("v" + unit, points, &DicPoint::v, mm_per_pixel.value_or(1)),
                            map_of("ZNCC", points, &DicPoint::zncc, 1)};
  const double side =
      field.grid ? field.grid->step : std::max(reference.rows(), reference.columns()) / 100.0;
  write_maps(file, reference, places_of(points), side, maps);
}

void write_strain_picture(OutputFile& file, const StrainField& field, const View& reference,
                          std::string_view measure) {
  const auto points = field.points.span<const StrainPoint>();
  const auto map = [&](const char* name, float StrainPoint::* member) {
    return map_of(fmt::format("{} (%), {}", name, measure), points, member, 100);
  };
  const ScalarMap maps[] = {map("exx", &StrainPoint::exx), map("eyy", &StrainPoint::eyy),
                            map("exy", &StrainPoint::exy)};
  write_maps(file, reference, places_of(points), spacing_of(field), maps);
}

double spacing_of(const StrainField& field) {
  for (const auto& [name, value] : field.report.figures) {
    if (name == "spacing" && std::isfinite(value)) return value;
  }
  return 1;
}

void write_curves(OutputFile& file, const std::string& title, std::span<const Curve> curves) {
  constexpr double left = 100;
  constexpr double right = 900;
  constexpr double top = 50;
  constexpr double bottom = 550;
  std::vector<float> all;
  std::int64_t last = 1;
  for (const Curve& curve : curves) {
    all.insert(all.end(), curve.values.begin(), curve.values.end());
    last = std::max(last, std::ssize(curve.values) - 1);
  }
  const Range range = range_of(all, 0);
  const auto across = [&](double frame) { return std::lerp(left, right, frame / last); };
  const auto down = [&](double value) { return std::lerp(bottom, top, range.level(value)); };

  Canvas canvas({}, 1200, 620);
  canvas.text(left, top - 20, text_height, title, white);
  canvas.text((left + right) / 2 - 25, bottom + 55, text_height, "frame", white);
  for (const double level : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    const double y = std::lerp(bottom, top, level);
    canvas.line(left, y, right, y, grid_colour);
    canvas.text(10, y + 6, 13, range.label(level), white);
  }
  for (std::int64_t frame = 0; frame <= last; frame += (last + 9) / 10) {
    canvas.line(across(frame), top, across(frame), bottom, grid_colour);
    canvas.text(across(frame) - 6, bottom + 24, 13, std::to_string(frame), white);
  }
  for (int index = 0; const auto& [name, values] : curves) {
    const Colour colour = label_colour(index++);
    canvas.text(right + 20, top + 24 * index, text_height, name, colour);
    for (std::size_t frame = 0; frame < values.size(); ++frame) {
      if (!std::isfinite(values[frame])) continue;
      canvas.dot(across(frame), down(values[frame]), 2.5, colour);
      if (frame == 0 || !std::isfinite(values[frame - 1])) continue;
      canvas.line(across(frame - 1), down(values[frame - 1]), across(frame), down(values[frame]),
                  colour);
    }
  }
  write_png(file, canvas.pixels());
}

}  // namespace calotype::io
