#include "host/dic/sectors.hpp"

#include <algorithm>
#include <numbers>

#include "host/common/planes.hpp"
#include "runtime/fail.hpp"

namespace calotype {
namespace dic {
namespace {

constexpr std::int64_t most_sectors = 1'000'000;
constexpr std::size_t most_vertices = 10'000;

template <class... Arguments>
void require(bool holds, fmt::format_string<Arguments...> rule, Arguments&&... arguments) {
  if (!holds) fail(Error::Kind::invalid_input, rule, std::forward<Arguments>(arguments)...);
}

void require_counts(int first, int second) {
  require(first >= 1 && second >= 1 && std::int64_t{first} * second <= most_sectors,
          "a domain must have from 1 to {} sectors, not {} x {}", most_sectors, first, second);
}

/// The first pixel at or after a place, from 0 to `size`.
int pixel_from(double place, int size) {
  return static_cast<int>(std::ceil(std::clamp<double>(place, 0, size)));
}

void add_pixels(Sector& sector, int y, int begin, int end) {
  if (begin >= end) return;
  if (!sector.empty() && sector.back().y == y && sector.back().end == begin) {
    sector.back().end = end;
  } else {
    sector.push_back({y, begin, end});
  }
}

std::vector<Sector> cut(const Rectangle& shape, int width, int height) {
  require_counts(shape.columns, shape.rows);
  const auto edge = [](double a, double b, int index, int count, int size) {
    return pixel_from(std::min(a, b) + std::floor((std::abs(b - a) + 1) * index / count), size);
  };
  std::vector<Sector> sectors(static_cast<std::size_t>(shape.columns) * shape.rows);
  for (int index = 0; index < std::ssize(sectors); ++index) {
    const auto x = [&](int more) {
      return edge(shape.x0, shape.x1, index / shape.rows + more, shape.columns, width);
    };
    const auto y = [&](int more) {
      return edge(shape.y0, shape.y1, index % shape.rows + more, shape.rows, height);
    };
    const Span span{y(0), x(0), x(1), y(1) - y(0)};
    if (span.width() > 0 && span.rows > 0) sectors[index] = {span};
  }
  return sectors;
}

std::vector<Sector> cut(const Annulus& shape, int width, int height) {
  require_counts(shape.rings, shape.wedges);
  require(std::isfinite(shape.x + shape.y), "the centre of an annulus is not a number");
  require(std::isfinite(shape.outer) && shape.inner >= 0 && shape.outer > shape.inner,
          "an annulus needs radii with 0 <= inner < outer, not {} and {}", shape.inner,
          shape.outer);
  std::vector<Sector> sectors(static_cast<std::size_t>(shape.rings) * shape.wedges);
  const auto part = [](double fraction, int count) {
    return std::min(static_cast<int>(fraction * count), count - 1);
  };
  const int left = pixel_from(shape.x - shape.outer, width);
  const int right = pixel_from(shape.x + shape.outer, width);
  for (int y = pixel_from(shape.y - shape.outer, height);
       y < pixel_from(shape.y + shape.outer, height); ++y) {
    for (int x = left; x < right; ++x) {
      const double radius =
          std::sqrt((x - shape.x) * (x - shape.x) + (y - shape.y) * (y - shape.y));
      if (radius < shape.inner || radius >= shape.outer) continue;
      const double turns =
          shape.wedges > 1 ? std::atan2(y - shape.y, x - shape.x) / (2 * std::numbers::pi) : 0;
      const int ring = part((radius - shape.inner) / (shape.outer - shape.inner), shape.rings);
      add_pixels(sectors[ring * shape.wedges + part(turns - std::floor(turns), shape.wedges)], y, x,
                 x + 1);
    }
  }
  return sectors;
}

void require_simple(const std::vector<Point2>& vertices) {
  const std::size_t count = vertices.size();
  require(count >= 3 && count <= most_vertices, "a polygon must have from 3 to {} vertices, not {}",
          most_vertices, count);
  const auto straddles = [&](std::size_t side, std::size_t other) {
    const Point2 from = vertices[side];
    const Point2 to = vertices[(side + 1) % count];
    const auto turn = [&](Point2 point) {
      return (to.x - from.x) * (point.y - from.y) - (to.y - from.y) * (point.x - from.x);
    };
    return turn(vertices[other]) * turn(vertices[(other + 1) % count]) < 0;
  };
  for (std::size_t side = 0; side < count; ++side) {
    require(std::isfinite(vertices[side].x + vertices[side].y),
            "vertex {} of a polygon is not a number", side + 1);
    for (std::size_t other = 0; other < side; ++other) {
      require(!straddles(side, other) || !straddles(other, side),
              "sides {} and {} of a polygon cross", other + 1, side + 1);
    }
  }
}

std::vector<Sector> cut(const Polygon& shape, int width, int height) {
  const std::vector<Point2>& vertices = shape.vertices;
  require_simple(vertices);
  const auto [top, bottom] = std::ranges::minmax(vertices, {}, &Point2::y);
  Sector sector;
  std::vector<int> crossings;
  for (int y = pixel_from(top.y, height); y < pixel_from(bottom.y, height); ++y) {
    crossings.clear();
    for (std::size_t side = 0; side < vertices.size(); ++side) {
      // From the upper end, so that two polygons with a common side agree on it.
      const auto [upper, lower] = std::ranges::minmax(
          vertices[side], vertices[(side + 1) % vertices.size()], {}, &Point2::y);
      if (y < upper.y || y >= lower.y) continue;
      crossings.push_back(
          pixel_from(upper.x + (y - upper.y) * (lower.x - upper.x) / (lower.y - upper.y), width));
    }
    std::ranges::sort(crossings);
    for (std::size_t k = 0; k < crossings.size(); k += 2)
      add_pixels(sector, y, crossings[k], crossings[k + 1]);
  }
  return {sector};
}

}  // namespace

std::vector<Sector> sectors_of(const Domain& domain, int width, int height) {
  return std::visit([&](const auto& shape) { return cut(shape, width, height); }, domain);
}

bool lies_within(const Domain& domain, int width, int height) {
  const auto holds = [&](Point2 point, double slack) {
    return point.x >= -slack && point.y >= -slack && point.x <= width - 1 + slack &&
           point.y <= height - 1 + slack;
  };
  if (const auto* box = std::get_if<Rectangle>(&domain)) {
    return holds({1.0 * box->x0, 1.0 * box->y0}, 0) && holds({1.0 * box->x1, 1.0 * box->y1}, 0);
  }
  if (const auto* ring = std::get_if<Annulus>(&domain))
    return holds({ring->x, ring->y}, 1 - ring->outer);
  return std::ranges::all_of(std::get<Polygon>(domain).vertices,
                             [&](Point2 vertex) { return holds(vertex, 1); });
}

std::int64_t pixels_in(const Sector& sector) {
  std::int64_t pixels = 0;
  for (const Span& span : sector) pixels += std::int64_t{span.rows} * span.width();
  return pixels;
}

Point2 centre_of(const Sector& sector) {
  Point2 sum;
  for (const Span& span : sector) {
    const double pixels = static_cast<double>(span.rows) * span.width();
    sum.x += pixels * (span.begin + span.end - 1) / 2;
    sum.y += pixels * (2 * span.y + span.rows - 1) / 2;
  }
  const auto pixels = static_cast<double>(pixels_in(sector));
  return {sum.x / pixels, sum.y / pixels};
}

Sector moved(const Sector& sector, Point2 centre, const Motion& motion, int width, int height) {
  const Motion forth = motion.moved(-centre.x, -centre.y);
  Point2 least{HUGE_VAL, HUGE_VAL};
  Point2 most{-HUGE_VAL, -HUGE_VAL};
  const int top = sector.front().y;
  std::vector<std::span<const Span>> rows(sector.back().y + sector.back().rows - top);
  for (const Span& span : sector) {
    for (auto& row : std::span(rows).subspan(span.y - top, span.rows)) {
      row = {row.empty() ? &span : row.data(), &span + 1};
    }
    for (int corner = 0; corner < 4; ++corner) {
      const double x = (corner % 2 == 0 ? span.begin : span.end) - 0.5;
      const double y = span.y + (corner < 2 ? 0 : span.rows) - 0.5;
      least = {std::min(least.x, x + forth.at(0, x, y)), std::min(least.y, y + forth.at(1, x, y))};
      most = {std::max(most.x, x + forth.at(0, x, y)), std::max(most.y, y + forth.at(1, x, y))};
    }
  }
  const Motion back = forth.inverse();
  Sector result;
  const int right = pixel_from(most.x, width);
  for (int y = pixel_from(least.y, height); y < pixel_from(most.y, height); ++y) {
    for (int x = pixel_from(least.x, width); x < right;) {
      const double column = x + back.at(0, x, y) + 0.5;
      const double row = y + back.at(1, x, y) + 0.5 - top;
      // A run of pixels is alike until it reaches another row of the sector, or the end of a span.
      const double slope = back.of[1][1];
      double run = slope == 0 ? right : (std::floor(row) + (slope > 0 ? 1 : 0) - row) / slope;
      bool inside = false;
      if (row >= 0 && row < std::ssize(rows)) {
        for (const Span& span : rows[static_cast<int>(row)]) {
          inside = inside || (column >= span.begin && column < span.end);
          const double nearer =
              std::min(std::abs(column - span.begin), std::abs(column - span.end));
          run = std::min(run, nearer / std::abs(1 + back.of[0][1]));
        }
      }
      const int end = x + static_cast<int>(std::max(1.0, std::min<double>(right - x, run)));
      if (inside) add_pixels(result, y, x, end);
      x = end;
    }
  }
  return result;
}

void paint(const Sector& sector, std::uint8_t value, const View& image) {
  for (const Span& span : sector) {
    for (int y = span.y; y < span.y + span.rows; ++y) {
      std::fill_n(&image.at<std::uint8_t>(y, span.begin), span.width(), value);
    }
  }
}

}  // namespace dic

Array mask_of(std::span<const Domain> shapes, std::span<const Domain> holes, std::int64_t width,
              std::int64_t height) {
  require_image(View(nullptr, DType::u8, {height, width}), "the mask");
  Array mask(DType::u8, {height, width});
  std::ranges::fill(mask.span<std::uint8_t>(), shapes.empty() ? 1 : 0);
  for (const auto& [domains, value] : {std::pair(shapes, 1), std::pair(holes, 0)}) {
    for (const Domain& domain : domains) {
      for (const dic::Sector& sector :
           dic::sectors_of(domain, static_cast<int>(width), static_cast<int>(height))) {
        dic::paint(sector, value, mask);
      }
    }
  }
  return mask;
}

}  // namespace calotype
