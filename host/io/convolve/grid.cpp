#include "host/io/convolve/grid.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "host/convolve/region.hpp"
#include "host/io/fits/wcs.hpp"
#include "runtime/fail.hpp"

namespace calotype::io {
namespace {

using convolve::Region;
using fits::Point;
using fits::Wcs;

constexpr auto invalid = Error::Kind::invalid_input;
/// The kernel absorbs less than this many pixels of misregistration.
constexpr double tolerance = 0.5;

std::optional<Wcs> wcs_of(const ExposureCards& cards) {
  const auto wcs = Wcs::of(cards.image.has("CRVAL1") ? cards.image : cards.primary);
  return wcs && wcs->has_position() ? wcs : std::nullopt;
}

Region region_of(const Exposure& frame) {
  return {frame.x0, frame.y0, frame.image.columns(), frame.image.rows()};
}

std::string text_of(const Region& region) {
  return fmt::format("{} x {} pixels at ({}, {})", region.width, region.height, region.x, region.y);
}

/// The template's origin by the world coordinates, if that is one whole shift all over the frame.
Origin origin_by_wcs(const Region& science, const Wcs& own, const Wcs& other) {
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

  const auto own_sky = wcs_of(science.cards);
  const auto other_sky = wcs_of(reference.cards);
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
