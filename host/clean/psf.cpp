#include "host/clean/psf.hpp"

#include <algorithm>

#include "cuda/clean/component_loop.hpp"
#include "host/common/transfers.hpp"

namespace calotype::clean {
namespace {

constexpr std::int64_t lobe_radius = 100;

/// The part of a plane within `reach` of a point, and its corner.
std::pair<Point, Size> round_point(const View& plane, Point point, Size reach) {
  const Point corner{std::max<std::int64_t>(point.x - reach.width, 0),
                     std::max<std::int64_t>(point.y - reach.height, 0)};
  return {corner,
          {std::min(point.x + reach.width + 1, plane.columns()) - corner.x,
           std::min(point.y + reach.height + 1, plane.rows()) - corner.y}};
}

}  // namespace

std::optional<Psf> Psf::prepare(Stages& stages, const View& given, Size image) {
  const Array source = stages.adopt(given);
  const Size size = Size::of(source);
  const Array maxima = stages.segment_maxima(source, true);
  const std::vector<float> rows = stages.row_peaks(maxima);
  const auto top = std::ranges::max_element(rows);
  if (*top <= 0) return {};

  Point peak{0, top - rows.begin()};
  while (maxima.at<float>(peak.y, peak.x / Segment::points) != *top) peak.x += Segment::points;
  const auto [near, extent] = round_point(source, peak, {lobe_radius, lobe_radius});
  Array lobe = host_copy(stages.engine(), window(source, near, extent));
  while (lobe.at<float>(peak.y - near.y, peak.x - near.x) != *top) ++peak.x;

  const auto [corner, kept] = round_point(source, peak, {image.width - 1, image.height - 1});
  Array plane = stages.plane(kept);
  stages.pad(source, corner, 1 / *top, plane);
  const Point centre{peak.x - corner.x, peak.y - corner.y};
  LinearFilter filter(stages, image, plane, centre);
  return Psf{std::move(plane),
             centre,
             std::move(filter),
             std::move(lobe),
             *top,
             peak.x == size.width / 2 && peak.y == size.height / 2,
             kept.width == 2 * image.width - 1 && kept.height == 2 * image.height - 1};
}

}  // namespace calotype::clean
