#include "host/io/convolve/grid.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

#include "host/convolve/region.hpp"
#include "runtime/fail.hpp"

namespace calotype::io {
namespace {

using convolve::Region;

constexpr auto invalid = Error::Kind::invalid_input;
constexpr double radians_per_degree = std::numbers::pi / 180;
/// The kernel absorbs less than this many pixels of misregistration.
constexpr double tolerance = 0.5;

struct Point {
  double x;
  double y;
};

/// The linear part of a celestial WCS, taken as a tangent plane. Frames on one grid share their
/// projection and distortion, so leaving those out cannot set them apart.
class TangentPlane {
 public:
  static std::optional<TangentPlane> of(const ExposureCards& cards) {
    const fits::Header& header = cards.image.has("CRVAL1") ? cards.image : cards.primary;
    const auto number = [&](const std::string& keyword, double fallback = 0) {
      return header.number(keyword).value_or(fallback);
    };
    const bool has_matrix = header.has("CD1_1") || header.has("CD1_2");
    if (!fits::matches(header.text("CTYPE1").value_or(""), "RA-* GLON* ELON*") ||
        !header.has("CRVAL1") || !(has_matrix || header.has("CDELT1") || header.has("PC1_1"))) {
      return {};
    }
    TangentPlane plane;
    plane.pixel_ = {number("CRPIX1") - 1, number("CRPIX2") - 1};
    plane.sky_ = {number("CRVAL1") * radians_per_degree, number("CRVAL2") * radians_per_degree};
    const double turn = number("CROTA2") * radians_per_degree;
    const double rotation[2][2]{{std::cos(turn), -std::sin(turn)},
                                {std::sin(turn), std::cos(turn)}};
    for (const int i : {0, 1}) {
      for (const int j : {0, 1}) {
        const auto scale = [&](int axis) { return number(fmt::format("CDELT{}", axis + 1), 1); };
        const std::string place = fmt::format("{}_{}", i + 1, j + 1);
        plane.matrix_[i][j] =
            radians_per_degree * (has_matrix  ? number("CD" + place)
                                  : turn != 0 ? rotation[i][j] * scale(j)
                                              : scale(i) * number("PC" + place, i == j ? 1 : 0));
      }
    }
    return plane.determinant() != 0 ? std::optional(plane) : std::nullopt;
  }

  /// The pixel of `other` that sees the same sky as this one's. NaN in the far hemisphere.
  Point pixel_in(const TangentPlane& other, Point pixel) const {
    const double u = pixel.x - pixel_.x;
    const double v = pixel.y - pixel_.y;
    const double east = matrix_[0][0] * u + matrix_[0][1] * v;
    const double north = matrix_[1][0] * u + matrix_[1][1] * v;
    // Turn the ray (1, east, north) down to the equator, along it, and up to the other's centre.
    const Point level = turned({1, north}, sky_.y);
    const Point along = turned({level.x, east}, sky_.x - other.sky_.x);
    const Point raised = turned({along.x, level.y}, -other.sky_.y);
    const double depth = (raised.x > 0 ? raised.x : NAN) * other.determinant();
    const auto& m = other.matrix_;
    return {other.pixel_.x + (m[1][1] * along.y - m[0][1] * raised.y) / depth,
            other.pixel_.y + (m[0][0] * raised.y - m[1][0] * along.y) / depth};
  }

 private:
  static Point turned(Point point, double angle) {
    return {point.x * std::cos(angle) - point.y * std::sin(angle),
            point.x * std::sin(angle) + point.y * std::cos(angle)};
  }
  double determinant() const {
    return matrix_[0][0] * matrix_[1][1] - matrix_[0][1] * matrix_[1][0];
  }

  Point pixel_{};
  Point sky_{};
  double matrix_[2][2]{};
};

Region region_of(const Exposure& frame) {
  return {frame.x0, frame.y0, frame.image.columns(), frame.image.rows()};
}

std::string text_of(const Region& region) {
  return fmt::format("{} x {} pixels at ({}, {})", region.width, region.height, region.x, region.y);
}

/// The template's origin by the world coordinates, if that is one whole shift all over the frame.
Origin origin_by_wcs(const Region& science, const TangentPlane& own, const TangentPlane& other) {
  const auto origin_from = [&](Point pixel) -> Point {
    const Point there = own.pixel_in(other, pixel);
    return {science.x + pixel.x - there.x, science.y + pixel.y - there.y};
  };
  const Point middle = origin_from({science.width / 2.0, science.height / 2.0});
  if (!(std::hypot(middle.x, middle.y) < 1e9)) {
    fail(invalid, "by their WCS, the template shows another part of the sky");
  }
  double drift = 0;
  for (const double x : {0.0, science.width - 1.0}) {
    for (const double y : {0.0, science.height - 1.0}) {
      const Point corner = origin_from({x, y});
      drift = std::max(drift, std::hypot(corner.x - middle.x, corner.y - middle.y));
    }
  }
  if (drift > tolerance) {
    fail(
        invalid,
        "the template is on another pixel grid: by their WCS, the frames differ in pointing, scale "
        "or rotation, by {:.1f} pixels at a corner. Resample one onto the other, or give --align "
        "pixels if that is done and a header is stale",
        drift);
  }
  return {std::llround(middle.x), std::llround(middle.y)};
}

}  // namespace

Origin place_template(const Exposure& science, const Exposure& reference, Alignment alignment) {
  const Region own = region_of(science);
  Region other = region_of(reference);
  if (alignment == Alignment::pixels) {
    if (own.width != other.width || own.height != other.height) {
      fail(invalid, "--align pixels needs frames of one size, not {} x {} and {} x {}", own.width,
           own.height, other.width, other.height);
    }
    return {own.x, own.y};
  }

  const auto own_sky = TangentPlane::of(science.cards);
  const auto other_sky = TangentPlane::of(reference.cards);
  if (own_sky && other_sky) {
    const Origin origin = origin_by_wcs(own, *own_sky, *other_sky);
    if (alignment == Alignment::origins && (origin.x0 != other.x || origin.y0 != other.y)) {
      fail(invalid,
           "the template is on another pixel grid: its WCS puts it ({}, {}) pixels from where its "
           "origin does. Give --align wcs to go by the WCS, or --align pixels to ignore both",
           origin.x0 - other.x, origin.y0 - other.y);
    }
    other.x = origin.x0;
    other.y = origin.y0;
  } else if (alignment == Alignment::wcs) {
    fail(invalid, "--align wcs needs a celestial WCS, and the {} has none",
         own_sky ? "template" : "science frame");
  } else if (own != other && !(science.has_origin && reference.has_origin)) {
    // A frame without an origin can only be the parent of the other.
    const bool is_cut_out = (science.has_origin && own.intersect(other) == own) ||
                            (reference.has_origin && own.intersect(other) == other);
    if (!is_cut_out) {
      fail(invalid,
           "nothing says how its {} lie on the template's {}. Crop both to one size and give "
           "--align pixels, or state both origins in LTV1 and LTV2",
           text_of(own), text_of(other));
    }
  }
  if (own.intersect(other).empty()) {
    fail(invalid, "its {} do not overlap the template's {}", text_of(own), text_of(other));
  }
  return {other.x, other.y};
}

}  // namespace calotype::io
