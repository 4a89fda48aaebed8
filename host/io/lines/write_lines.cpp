#include "host/io/lines/write_lines.hpp"

#include <fmt/core.h>

#include "host/common/quantiles.hpp"
#include "host/io/csv_cell.hpp"
#include "host/io/lines/exact_text.hpp"
#include "host/io/lines/segment_files.hpp"
#include "host/io/lines/vectors.hpp"

namespace calotype::io {
namespace {

using Piece = Line3d::Piece;

/// Rows of these files are long.
constexpr std::int64_t grain = 128;

std::vector<Piece> pieces_of(std::span<const Line3d> lines) {
  std::vector<Piece> pieces;
  for (const Line3d& line : lines)
    pieces.insert(pieces.end(), line.pieces.begin(), line.pieces.end());
  return pieces;
}

/// About a pixel, when the scene fills a screen.
double default_tube_radius(std::span<const Piece> pieces) {
  Vector3 extent{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    std::vector<double> ends;
    ends.reserve(2 * pieces.size());
    for (const Piece& piece : pieces) ends.insert(ends.end(), {piece.from[axis], piece.to[axis]});
    const auto [least, most] = trimmed_range(std::move(ends), 0.02);
    extent[axis] = most - least;
  }
  return 7e-4 * norm(extent);
}

void print_facet(Text& text, const Vector3& normal, const std::array<Vector3, 3>& corners) {
  text << "facet normal";
  for (const double part : normal) text << ' ' << Fixed{part, 6};
  text << "\nouter loop\n";
  for (const Vector3& corner : corners) text << "vertex" << Exact{corner} << '\n';
  text << "endloop\nendfacet\n";
}

/// A prism of three sides, the lightest solid. Corners run anticlockwise as seen from outside.
void print_tube(Text& text, const Piece& piece, double radius) {
  if (piece.from == piece.to) return;
  const Vector3 axis = unit(moved(piece.to, piece.from, -1));
  const Vector3 u = normal_to(axis);
  const Vector3 v = scaled(cross(axis, u), std::sqrt(0.75));
  const std::array spokes{u, moved(v, u, -0.5), moved(scaled(v, -1), u, -0.5)};
  std::array<Vector3, 3> start{};
  std::array<Vector3, 3> end{};
  for (std::size_t corner = 0; corner < 3; ++corner) {
    start[corner] = moved(piece.from, spokes[corner], radius);
    end[corner] = moved(piece.to, spokes[corner], radius);
  }
  print_facet(text, scaled(axis, -1), {start[0], start[2], start[1]});
  print_facet(text, axis, end);
  for (std::size_t side = 0; side < 3; ++side) {
    const std::size_t next = (side + 1) % 3;
    const Vector3 normal = scaled(spokes[(side + 2) % 3], -1);
    print_facet(text, normal, {start[side], start[next], end[next]});
    print_facet(text, normal, {start[side], end[next], end[side]});
  }
}

/// Where a support lies in the photograph as it is stored.
std::array<double, 4> photographed_ends(const Line3d::Support& support, const LineExport& from) {
  const Segments& segments = from.segments[support.image];
  std::array<double, 4> ends = ends_of(segments, support.segment);
  if (!from.undistorted_segments) return ends;
  Camera camera = from.model.cameras[from.model.images[support.image].camera];
  if (segments.width > 0) camera = resized(camera, segments.width, segments.height);
  for (const std::size_t at : {0, 2}) {
    const auto ray = unproject(undistorted(camera), {ends[at], ends[at + 1]});
    const auto pixel = ray ? project(camera, *ray) : std::nullopt;
    std::ranges::copy(pixel.value_or(Vector2{std::nan(""), std::nan("")}), &ends[at]);
  }
  return ends;
}

}  // namespace

void write_lines_obj(OutputFile& file, const LineExport& from) {
  const std::vector<Piece> pieces = pieces_of(from.lines);
  write_rows(file, from.threads, std::ssize(pieces), [&](Text& text, std::int64_t row) {
    text << 'v' << Exact{pieces[row].from} << "\nv" << Exact{pieces[row].to} << '\n';
  });
  write_rows(file, from.threads, std::ssize(pieces), [](Text& text, std::int64_t row) {
    text << "l " << 2 * row + 1 << ' ' << 2 * row + 2 << '\n';
  });
}

void write_lines_ply(OutputFile& file, const LineExport& from) {
  const std::vector<Piece> pieces = pieces_of(from.lines);
  file.write(
      fmt::format("ply\nformat ascii 1.0\n"
                  "element vertex {}\nproperty double x\nproperty double y\nproperty double z\n"
                  "element edge {}\nproperty int vertex1\nproperty int vertex2\nend_header\n",
                  2 * pieces.size(), pieces.size()));
  write_rows(file, from.threads, std::ssize(pieces), [&](Text& text, std::int64_t row) {
    for (const Vector3& end : {pieces[row].from, pieces[row].to}) {
      text << fmt::format("{} {} {}\n", end[0], end[1], end[2]);
    }
  });
  write_rows(file, from.threads, std::ssize(pieces),
             [](Text& text, std::int64_t row) { text << 2 * row << ' ' << 2 * row + 1 << '\n'; });
}

void write_lines_txt(OutputFile& file, const LineExport& from) {
  const auto print = [&](Text& text, std::int64_t row) {
    const Line3d& line = from.lines[row];
    text << line.pieces.size();
    for (const Piece& piece : line.pieces) text << Exact{piece.from} << Exact{piece.to};
    text << ' ' << line.supports.size();
    for (const Line3d::Support& support : line.supports) {
      text << ' ' << from.model.images[support.image].id << ' ' << support.segment
           << Exact{support.undistorted};
    }
    text << '\n';
  };
  write_rows(file, from.threads, std::ssize(from.lines), print, grain);
}

void write_lines_stl(OutputFile& file, const LineExport& from) {
  const std::vector<Piece> pieces = pieces_of(from.lines);
  const double radius = from.tube_radius > 0 ? from.tube_radius : default_tube_radius(pieces);
  const auto print = [&](Text& text, std::int64_t row) { print_tube(text, pieces[row], radius); };
  file.write("solid lines\n");
  write_rows(file, from.threads, std::ssize(pieces), print, grain);
  file.write("endsolid lines\n");
}

void write_line_tracks(OutputFile& file, const LineExport& from) {
  const auto print = [&](Text& text, std::int64_t row) {
    for (const Line3d::Support& support : from.lines[row].supports) {
      const PosedImage& image = from.model.images[support.image];
      text << row << ',' << image.id << ',' << cell_of(image.name) << ',' << support.segment
           << Exact{photographed_ends(support, from), ','} << Exact{support.undistorted, ','}
           << '\n';
    }
  };
  file.write(
      "line,image_id,image,segment,x1,y1,x2,y2,"
      "undistorted_x1,undistorted_y1,undistorted_x2,undistorted_y2\n");
  write_rows(file, from.threads, std::ssize(from.lines), print, grain);
}

}  // namespace calotype::io
