#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "host/io/edges/records.hpp"
#include "host/io/edges/write.hpp"
#include "host/io/picture.hpp"
#include "host/io/text_output.hpp"

namespace calotype::io {
namespace {

struct Point {
  double x;
  double y;
};

/// The point `along` the edgel's tangent, with pixel centres at integers.
template <class Real>
Point on_tangent(const BasicEdgel<Real>& edgel, double along, double origin) {
  return {edgel.x - origin + along * std::cos(edgel.theta),
          edgel.y - origin + along * std::sin(edgel.theta)};
}

/// Half the length of the stroke that stands for an edgel.
constexpr double half_stroke = 0.25;

Text& operator<<(Text& text, Point point) {
  return text << Fixed{point.x, 4} << ' ' << Fixed{point.y, 4};
}

void draw_line(Canvas& canvas, Point from, Point to, Colour colour) {
  canvas.line(from.x, from.y, to.x, to.y, colour);
}

/// Marks the edgel's own position, where the pixels are large enough to tell.
void draw_position(Canvas& canvas, Point point, Colour colour) {
  if (canvas.zoom() >= 20) canvas.dot(point.x, point.y, canvas.zoom() / 10.0, colour);
}

template <class Real>
void draw_edgels(Canvas& canvas, std::span<BasicEdgel<Real>> edgels, double origin) {
  double strongest = std::numeric_limits<double>::min();
  for (const auto& edgel : edgels) strongest = std::max<double>(strongest, edgel.strength);
  const double reach = std::max(half_stroke, 0.5 / canvas.zoom());
  for (const auto& edgel : edgels) {
    const Colour colour = heat_colour(std::sqrt(edgel.strength / strongest));
    draw_line(canvas, on_tangent(edgel, -reach, origin), on_tangent(edgel, reach, origin), colour);
    draw_position(canvas, on_tangent(edgel, 0, origin), colour);
  }
}

template <class Real>
void draw_contours(Canvas& canvas, std::span<BasicEdgel<Real>> edgels, const ContourList& contours,
                   double origin) {
  for (std::int64_t contour = 0; contour < contours.size(); ++contour) {
    const auto members = contours[contour];
    const Colour colour = label_colour(contour);
    const std::int32_t before = contours.closed(contour) ? members.back() : members.front();
    Point previous = on_tangent(edgels[before], 0, origin);
    for (const std::int32_t member : members) {
      const Point point = on_tangent(edgels[member], 0, origin);
      draw_line(canvas, std::exchange(previous, point), point, colour);
      draw_position(canvas, point, colour);
    }
  }
}

}  // namespace

void write_edges_svg(OutputFile& file, const EdgeExport& from) {
  file.write(fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="-0.5 -0.5 {0} {1}")"
      R"( fill="none" stroke="black" stroke-width="0.3" stroke-linecap="round" stroke-linejoin="round">)"
      "\n",
      from.edges.width, from.edges.height));
  const ContourList contours(from.edges.contours);
  with_records<BasicEdgel>(from.edges.edgels, [&](auto edgels) {
    const auto print_contour = [&](Text& text, std::int64_t contour) {
      text << R"(<path d="M)";
      for (const std::int32_t member : contours[contour]) {
        text << ' ' << on_tangent(edgels[member], 0, from.origin);
      }
      text << (contours.closed(contour) ? " Z\"/>\n" : "\"/>\n");
    };
    // One path for many strokes: viewers slow down with the number of elements.
    const auto print_strokes = [&](Text& text, std::int64_t begin, std::int64_t end) {
      text << R"(<path d=")";
      for (const auto& edgel : edgels.subspan(begin, end - begin)) {
        text << 'M' << on_tangent(edgel, -half_stroke, from.origin) << ' '
             << on_tangent(edgel, half_stroke, from.origin) << '\n';
      }
      text << "\"/>\n";
    };
    if (contours.were_made()) {
      write_rows(file, from.threads, contours.size(), print_contour, ContourList::grain);
    } else {
      write_pieces(file, from.threads, std::ssize(edgels), 4096, print_strokes);
    }
  });
  file.write("</svg>\n");
}

void write_edges_overlay(OutputFile& file, const EdgeExport& from) {
  Canvas canvas(from.image, from.edges.width, from.edges.height);
  const ContourList contours(from.edges.contours);
  with_records<BasicEdgel>(from.edges.edgels, [&](auto edgels) {
    if (contours.were_made()) {
      draw_contours(canvas, edgels, contours, from.origin);
    } else {
      draw_edgels(canvas, edgels, from.origin);
    }
  });
  write_png(file, canvas.pixels());
}

}  // namespace calotype::io
