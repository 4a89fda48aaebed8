#include "host/io/edges/write.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "host/io/edges/records.hpp"
#include "host/io/text_output.hpp"

namespace calotype::io {
namespace {

constexpr double full_turn = 2 * std::numbers::pi;

// About the digits that each number type carries.
Fixed position(float value) { return {value, 5}; }
Fixed position(double value) { return {value, 12}; }
Fixed angle(float value) { return {value, 6}; }
Fixed angle(double value) { return {value, 12}; }
Significant amount(float value) { return {value, 6}; }
Significant amount(double value) { return {value, 13}; }

/// From 0 to 2 pi, as the toolbox's files have it.
template <class Real>
Fixed positive_angle(Real theta) {
  return {theta < 0 ? theta + full_turn : theta, angle(theta).decimals};
}

template <class Real>
void print_edgel(Text& text, const BasicEdgel<Real>& edgel, char separator) {
  text << position(edgel.x) << separator << position(edgel.y) << separator << angle(edgel.theta)
       << separator << amount(edgel.strength);
}

/// Calls `print(text, edgel)` for each edgel.
template <class Print>
void write_edgel_lines(OutputFile& file, const EdgeExport& from, const Print& print) {
  with_records<BasicEdgel>(from.edges.edgels, [&](auto edgels) {
    write_rows(file, from.threads, std::ssize(edgels),
               [&](Text& text, std::int64_t row) { print(text, edgels[row]); });
  });
}

/// Calls `print(text, members, fit)` for each curvelet.
template <class Print>
void write_curvelet_lines(OutputFile& file, const EdgeExport& from, const Print& print) {
  const Curvelets& curvelets = from.edges.curvelets;
  const auto members = curvelets.members.span<const std::int32_t>();
  const std::int64_t columns = curvelets.members.columns();
  with_records<BasicCurveletFit>(curvelets.fits, [&](auto fits) {
    write_rows(file, from.threads, std::ssize(fits), [&](Text& text, std::int64_t row) {
      print(text, members.subspan(row * columns, columns), fits[row]);
    });
  });
}

template <class Real>
void print_fit(Text& text, const BasicCurveletFit<Real>& fit, char separator) {
  text << static_cast<int>(fit.forward);
  for (const Fixed number :
       {angle(fit.max_curvature), angle(fit.min_curvature), angle(fit.anchor_theta),
        position(fit.x), position(fit.y), angle(fit.theta), angle(fit.curvature),
        position(fit.length), angle(fit.quality)}) {
    text << separator << number;
  }
}

/// One line of a .cem file's properties. Those that need the image are 0.
template <class Real>
void print_properties(Text& text, std::span<BasicEdgel<Real>> edgels,
                      std::span<const std::int32_t> members, bool closed) {
  double length = 0;
  double strength = 0;
  double turning = 0;
  double sharpest = 0;
  for (std::size_t index = 0; index < members.size(); ++index) {
    const auto& edgel = edgels[members[index]];
    strength += edgel.strength;
    if (index + 1 == members.size() && !closed) break;
    const auto& next = edgels[members[(index + 1) % members.size()]];
    const double step = std::hypot(next.x - edgel.x, next.y - edgel.y);
    // Modulo pi: edgels from a probability map have no polarity.
    const double turn = std::abs(std::remainder(next.theta - edgel.theta, std::numbers::pi));
    length += step;
    turning += turn;
    if (step > 0) sharpest = std::max(sharpest, turn / step);
  }
  text << Fixed{length, 4} << ' ' << Significant{strength / members.size(), 6} << " 0 0 0 0 "
       << Fixed{length > 0 ? turning / length : 0, 6} << ' ' << Fixed{sharpest, 6} << '\n';
}

}  // namespace

void shift_positions(const Edges& edges, double offset) {
  const auto shift_records = [offset](auto records) {
    for (auto& record : records) {
      record.x += offset;
      record.y += offset;
    }
  };
  with_records<BasicEdgel>(edges.edgels, shift_records);
  with_records<BasicCurveletFit>(edges.curvelets.fits, shift_records);
  for (const Array& map : {edges.maps.edgel_x, edges.maps.edgel_y}) {
    visit(map.type(), [&]<class T>(T) {
      for (T& value : map.span<T>()) value += offset;
    });
  }
}

void write_edgels_csv(OutputFile& file, const EdgeExport& from) {
  file.write("x,y,theta,strength\n");
  write_edgel_lines(file, from, [](Text& text, const auto& edgel) {
    print_edgel(text, edgel, ',');
    text << '\n';
  });
}

void write_contours_csv(OutputFile& file, const EdgeExport& from) {
  file.write("contour,closed,x,y,theta,strength\n");
  const ContourList contours(from.edges.contours);
  with_records<BasicEdgel>(from.edges.edgels, [&](auto edgels) {
    const auto print = [&](Text& text, std::int64_t contour) {
      for (const std::int32_t member : contours[contour]) {
        text << contour << (contours.closed(contour) ? ",1," : ",0,");
        print_edgel(text, edgels[member], ',');
        text << '\n';
      }
    };
    write_rows(file, from.threads, contours.size(), print, ContourList::grain);
  });
}

void write_curvelets_csv(OutputFile& file, const EdgeExport& from) {
  Text header;
  header << "anchor,";
  for (int index = 1; index < from.edges.curvelets.members.columns(); ++index) {
    header << "member" << index << ',';
  }
  header << "forward,max_curvature,min_curvature,anchor_theta,x,y,theta,curvature,length,quality\n";
  file.write(header.view());
  write_curvelet_lines(file, from, [](Text& text, auto members, const auto& fit) {
    for (const std::int32_t member : members) text << member << ',';
    print_fit(text, fit, ',');
    text << '\n';
  });
}

void write_toed_edgels(OutputFile& file, const EdgeExport& from) {
  write_edgel_lines(file, from, [](Text& text, const auto& edgel) {
    print_edgel(text, edgel, '\t');
    text << "\t\n";
  });
}

void write_toed_chains(OutputFile& file, const EdgeExport& from) {
  write_curvelet_lines(file, from, [](Text& text, auto members, const auto&) {
    for (const std::int32_t member : members) text << member + 1 << '\t';
    text << '\n';
  });
}

void write_toed_fits(OutputFile& file, const EdgeExport& from) {
  write_curvelet_lines(file, from, [](Text& text, auto, const auto& fit) {
    print_fit(text, fit, '\t');
    text << "\t\n";
  });
}

void write_edg(OutputFile& file, const EdgeExport& from) {
  file.write(fmt::format(
      "# EDGE_MAP v3.0\n\n"
      "# Format :  [Pixel_Pos]  Pixel_Dir Pixel_Conf  [Sub_Pixel_Pos] Sub_Pixel_Dir Sub_Pixel_Conf "
      "Sub_Pixel_Conf\n\n"
      "WIDTH={}\nHEIGHT={}\nEDGE_COUNT={}\n\n\n",
      from.edges.width, from.edges.height, from.edges.edgels.rows()));
  // Readers index an array with the pixel, so one that rounds off the image is brought back.
  const auto first = static_cast<std::int64_t>(from.origin);
  const auto pixel = [first](double place, std::int64_t side) {
    return std::clamp<std::int64_t>(std::lround(place), first, first + side - 1);
  };
  write_edgel_lines(file, from, [&](Text& text, const auto& edgel) {
    const Fixed theta = positive_angle(edgel.theta);
    text << '[' << pixel(edgel.x, from.edges.width) << ", " << pixel(edgel.y, from.edges.height)
         << "] " << theta << ' ' << amount(edgel.strength) << " [" << position(edgel.x) << ", "
         << position(edgel.y) << "] " << theta << ' ' << amount(edgel.strength) << " 0\n";
  });
}

void write_cem(OutputFile& file, const EdgeExport& from) {
  file.write(fmt::format(".CEM v2.0\nsize=[{} {}]\n[Edgemap]\ncount={}\n", from.edges.width,
                         from.edges.height, from.edges.edgels.rows()));
  write_edgel_lines(file, from, [](Text& text, const auto& edgel) {
    text << '(' << position(edgel.x) << ", " << position(edgel.y) << ")\t"
         << positive_angle(edgel.theta) << '\t' << amount(edgel.strength) << "\t0\n";
  });

  const ContourList contours(from.edges.contours);
  file.write(fmt::format("[Contours]\ncount={}\n", contours.size()));
  const auto print_members = [&](Text& text, std::int64_t contour) {
    text << '[';
    for (const std::int32_t member : contours[contour]) text << member << ' ';
    // The format has no flag for a loop.
    if (contours.closed(contour)) text << contours[contour].front() << ' ';
    text << "]\n";
  };
  write_rows(file, from.threads, contours.size(), print_members, ContourList::grain);

  file.write(
      "[Contour Properties]\n"
      "# <len> <avg. str> <mean con> <Lstd> <Rstd> <avg. d2f> <avg. k> <max k>\n");
  with_records<BasicEdgel>(from.edges.edgels, [&](auto edgels) {
    const auto print = [&](Text& text, std::int64_t contour) {
      print_properties(text, edgels, contours[contour], contours.closed(contour));
    };
    write_rows(file, from.threads, contours.size(), print, ContourList::grain);
  });
}

}  // namespace calotype::io
